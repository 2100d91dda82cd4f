PYTHON ?= python3
BIN := .venv/bin

CORPUS ?= build/corpus

# An installed copy has bytecode. Without it, every node that a test or benchmark starts would compile the project.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long check bench lock

demo: .venv/installed
	$(BIN)/spina demo

test: .venv/installed
	$(BIN)/pytest -q -n 3 --dist loadfile -m "not long"

test-long: .venv/installed
	$(BIN)/pytest -q -n 2 -m long

check: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform darwin
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports

bench: .venv/installed $(CORPUS)/queries.jsonl
	trap '.ci/opensearch stop' EXIT; url=$$(OPENSEARCH_HEAP=1g .ci/opensearch start) && \
		$(BIN)/python -m benchmarks.comparison $(CORPUS) $$url

$(CORPUS)/queries.jsonl: | .venv/installed
	$(BIN)/python ../shared/tools/make_corpus.py $(CORPUS)

lock:
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --group dev --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.lock -e .
	touch $@
