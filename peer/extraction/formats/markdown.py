"""Markdown, and the Jupyter notebooks that are written in it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from peer.extraction import limits
from peer.extraction.cleaning import clean, real_author, real_title
from peer.extraction.dates import date_of
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page

_FRONT_MATTER = re.compile(r"(---|\+\+\+)\n(.*?)\n\1\n", re.DOTALL)
_FIELD = re.compile(r"^(title|author|date) ?[:=] *(.*)", re.MULTILINE)
_HEADING = re.compile(r"# +(.+)|(.+)\n=+ *$", re.MULTILINE)
_CODE = r"```(?s:.*?)(?:```|\Z)|`[^`\n]*`"
_CODE_OR_LINK = re.compile(rf"{_CODE}|!?\[([^\[\]]*)\]\(([^()\s\[]*)\)")
_CODE_OR_MARKS = re.compile(rf"({_CODE})|(?<!\w)\*\*(\w[^*\n]*)(?<! )\*\*|^#{{1,6}} +|^\|[-:| ]+\|\n", re.MULTILINE)
"""Bold, the marks of a heading, and the rule in a table: a reader does without them."""


def read(source: Source) -> Found:
    yield _content(clean(source.text(limits.PLAIN)), source.kind)


def read_notebook(source: Source) -> Found:
    notebook = json.loads(source.text())
    cells = [cell for sheet in notebook.get("worksheets") or [notebook] for cell in sheet["cells"]]
    content = _content("\n\n".join(filter(None, (part for cell in cells for part in _parts(cell)))), source.kind)
    content.title = real_title(str(notebook.get("metadata", {}).get("title") or content.title))
    yield content


def _parts(cell: dict[str, Any]) -> Iterator[str]:
    written = "".join(cell.get("source") or cell.get("input") or "")
    yield f"```\n{written}\n```" if written and cell.get("cell_type") == "code" else written
    for output in cell.get("outputs") or ():
        shown = output.get("data", {})
        failure = ": ".join(output[field] for field in ("ename", "evalue") if field in output)
        yield "".join(output.get("text") or shown.get("text/markdown") or shown.get("text/plain") or failure).rstrip()


def _content(text: str, kind: str) -> Content:
    """Link targets move to the end, where they are still found but interrupt no sentence."""
    targets: dict[str, None] = {}

    def unlink(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0]
        if not found[2].startswith("data:"):
            targets[found[2]] = None
        return found[1]

    if "](" in text:
        text = "\n".join((_CODE_OR_LINK.sub(unlink, text), "", *targets))
    front = _FRONT_MATTER.match(text)
    fields = {name: value.strip("\"'[]>| ") for name, value in _FIELD.findall(front[2])} if front else {}
    heading = _HEADING.match(text[front.end() if front else 0 :].lstrip())
    return Content(
        [Page(_CODE_OR_MARKS.sub(r"\1\2", text) if "**" in text or "# " in text or "-|" in text else text)],
        kind,
        title=real_title(
            fields.get("title") or (heading and (heading[1] or heading[2]).removesuffix(" #").strip("*_"))
        ),
        author=real_author(fields.get("author")),
        date=date_of(fields.get("date")),
    )
