import importlib
import pkgutil
import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

import protocol
from protocol.message import Request
from spina.cli import spina

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_command_and_flag_that_is_mentioned_exists(page):
    text = page.read_text()
    for line in re.findall(r"^spina (.*)", text, re.MULTILINE) + re.findall(r"`spina ([^`\n]*)`", text):
        words, command, context = shlex.split(line, comments=True), spina, click.Context(spina)
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z]+", words[0]):
            command = command.get_command(context, words.pop(0))
            assert command, line
        flags = {flag for option in command.get_params(context) for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(words))) <= flags, line


def test_the_reference_is_current_and_describes_every_setting():
    reference = runpy.run_path(str(ROOT / "docs/reference.py"))
    assert reference["PAGE"].read_text() == reference["page"](), "run `python docs/reference.py`"


def test_the_protocol_names_every_request():
    for module in pkgutil.iter_modules(protocol.__path__):
        importlib.import_module(f"protocol.{module.name}")
    names = {kind.__name__ for kind in Request.__subclasses__() if kind.__module__.startswith("protocol.")}
    assert len(names) > 20 and names <= set(re.findall(r"`(\w+)`", (ROOT / "docs/protocol.md").read_text()))
