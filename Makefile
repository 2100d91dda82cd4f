PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check lock

demo: .venv/installed
	$(BIN)/spina demo

test: .venv/installed
	$(BIN)/pytest -q -n 2 --dist loadfile

check: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lock:
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	touch $@
