"""Web pages."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from peer.extraction.cleaning import paragraphs, real_author, real_title
from peer.extraction.dates import date_of
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page

_UNSEEN = {"head", "title", "script", "style", "template", "iframe", "noembed", "noframes", "rp", "rt"}
_BLOCKS = (
    "address article aside blockquote caption details dialog dl fieldset figcaption figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr main nav ol p pre section summary table ul"
)
_GAPS = (
    dict.fromkeys(_BLOCKS.split(), "\n\n")
    | dict.fromkeys(("br", "dd", "div", "dt", "legend", "li", "option", "tr"), "\n")
    | dict.fromkeys(("td", "th"), "\t")
    | dict.fromkeys(("button", "img", "label", "select", "text", "textarea"), " ")
)
_STRENGTH = {"": 0, " ": 1, "\t": 2, "\n": 3, "\n\n": 4}
_AUTHOR = ("author", "dc.creator", "citation_author")
_DATE = ("article:published_time", "citation_publication_date", "citation_date", "dc.date", "date")
_EMPTY_TAG = re.compile(r"<(title|script|style|iframe|textarea)\b[^<>]*/>", re.IGNORECASE)


def read(source: Source) -> Found:
    yield parse(source.text(), source.kind)


def parse(markup: str, kind: str = "html") -> Content:
    # To an HTML parser, XHTML's <title/> would swallow the rest of the page.
    page = LexborHTMLParser(_EMPTY_TAG.sub("", markup))
    title = page.css_first("title:not(svg *)")
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): tag.get("content")
        for tag in (node.attributes for node in reversed(page.css("meta")))
    }
    texts = _text(page.root) if page.root else "", meta.get("description"), meta.get("keywords")
    return Content(
        [Page("\n\n".join(filter(None, texts)))],
        kind,
        title=real_title(title.text() if title else None),
        author=real_author(next(filter(None, map(meta.get, _AUTHOR)), None)),
        date=date_of(next(filter(None, map(meta.get, _DATE)), None)),
    )


def _text(root: LexborNode) -> str:
    """Lays text out as a browser would: inline tags split no word, and the widest gap between two words wins."""
    pieces: list[str] = []
    gap = ""
    preformatted = 0
    pending: list[LexborNode | str] = [root]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            preformatted -= node == "pre"
            gap = _wider(gap, _GAPS[node])
        elif (tag := node.tag or "") == "-text":
            text = node.text_content or ""
            words = text if preformatted else " ".join(text.split())
            if not preformatted and text[:1].isspace():
                gap = gap or " "
            if words:
                pieces += gap, words
                gap = " " if not preformatted and text[-1].isspace() else ""
        elif tag not in _UNSEEN:
            if tag in _GAPS:
                preformatted += tag == "pre"
                gap = _wider(gap, "\n\n" if tag == "br" and gap == "\n" else _GAPS[tag])
                pending.append(tag)
            if tag == "img" and (description := node.attributes.get("alt")):
                pieces += gap, description
                gap = ""
            pending += reversed(list(node.iter(include_text=True)))
    return paragraphs("".join(pieces))


def _wider(gap: str, other: str) -> str:
    return gap if _STRENGTH[gap] >= _STRENGTH[other] else other
