"""Rich Text Format. striprtf reads the body; what it would drop, such as footnotes, is first moved to the end."""

import re

from striprtf.striprtf import rtf_to_text

from peer.extraction.cleaning import paragraphs, real_author, real_title
from peer.extraction.dates import date_of
from peer.extraction.result import Found, Skip
from peer.extraction.source import Source
from protocol.content import Content, Page

_GROUP = r"(?<!\\)\{{\s*(?:\\\*\s*)?\\({})(?![a-z]) ?"
_ASIDE = re.compile(_GROUP.format("header[lrf]?|footer[lrf]?|footnote|annotation|shptxt"))
_UNSEEN = re.compile(_GROUP.format("pict|objdata|themedata|datastore|fldinst|shprslt"))
_FIELD = re.compile(_GROUP.format("title|author"))
_BRACE = re.compile(r"\\bin(\d+) ?|\\.|[{}]", re.DOTALL)
_RAW = re.compile("[\x80-\xff]")
_CELL = re.compile(r"\\(?:nest)?cell(?![a-z])")
_CODE_PAGE = re.compile(r"\\ansicpg\d+")
_DATE = re.compile(r"\\(?:revtim|creatim)\s*\\yr(\d+)\s*\\mo(\d+)\s*\\dy(\d+)")


def read(source: Source) -> Found:
    markup, _ = _lift(source.read().decode("latin-1").rstrip("\0 \r\n"), _UNSEEN)
    if not markup.endswith("}"):
        yield Skip("damaged", detail="its end is missing; the text before that was read")
    # As escapes, bytes are read in the code page of their font.
    markup = _CELL.sub(r"\\tab", _RAW.sub(lambda byte: f"\\'{ord(byte[0]):02x}", markup))
    body, asides = _lift(markup, _ASIDE)
    ending = "".join(f"\\par\\par{{{group}}}" for group in dict.fromkeys(group for _, group in asides))
    code_page = "".join(_CODE_PAGE.findall(body)[:1])
    fields = {name: _text(f"{{{code_page} {group}}}") for name, group in _lift(body, _FIELD)[1]}
    yield Content(
        [Page(_text(f"{body.removesuffix('}')}{ending}}}"))],
        source.kind,
        title=real_title(fields.get("title")),
        author=real_author(fields.get("author")),
        date=date_of(max((f"{y}-{m:0>2}-{d:0>2}" for y, m, d in _DATE.findall(body)), default=None)),
    )


def _text(markup: str) -> str:
    text: str = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond 16 bits comes as two halves.
    halves = text.encode("utf-16", "surrogatepass")
    return paragraphs(halves.decode("utf-16", "ignore"))


def _lift(markup: str, opening: re.Pattern[str]) -> tuple[str, list[tuple[str, str]]]:
    """Takes out the groups that start with `opening`. Returns the rest, and the name and inside of each group."""
    rest, groups, position = [], [], 0
    while found := opening.search(markup, position):
        rest.append(markup[position : found.start()] + "{}")
        end = _closing_brace(markup, found.end())
        groups.append((found[1], markup[found.end() : end]))
        position = end + 1
    return "".join(rest) + markup[position:], groups


def _closing_brace(markup: str, position: int) -> int:
    depth = 1
    while found := _BRACE.search(markup, position):
        position = found.end() + int(found[1] or 0)
        depth += (found[0] == "{") - (found[0] == "}")
        if not depth:
            return found.start()
    return len(markup)
