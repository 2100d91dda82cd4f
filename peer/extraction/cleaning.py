"""Makes text and metadata fit to show."""

import re

from protocol.content import Content

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
_INSTEAD = (
    dict.fromkeys("\r\x0b\x0c", "\n")
    | dict.fromkeys("\x1c\x1d\x1e\x1f", " ")
    # As in a browser: what is labelled Latin-1 holds the quotes and dashes of Windows-1252.
    | {chr(code): bytes([code]).decode("cp1252", "ignore") for code in range(0x80, 0xA0)}
)
# The first byte of each of the controls in UTF-8. Ruling these out is several times faster than the pattern.
_CONTROL_LEADS = bytes((*range(9), *range(11, 32), 0x7F, 0xC2, 0xED, 0xEF))
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")
_GAPS = re.compile(r"\n\s*\n")
_LINE_END_HYPHEN = re.compile(r"[-\xad](?<=[^\W\d_]{2}.)[ \t]*\n[ \t]*(?=([^\W\d_]))")
_JUNK_TITLE = re.compile(
    r"microsoft (office )?(word|powerpoint|excel) - .*|powerpoint[- ]pr\w+|pr\w+ (de |do |di )?powerpoint|[\W_]*"
    r"|.*\.(docx?|pdf|pptx?|xlsx?|od[tps]|rtf|txt|dvi|pages|tex|e?ps|indd|qxd|html?|tmp)"
    r"|\(?(untitled|unknown|anonymous|unbenannt|sans titre|no title|title|document|presentation|slide|folie)"
    r"( document| presentation| spreadsheet)?[ -]?\d*\)?|book\d|about:blank",
    re.IGNORECASE,
)
_JUNK_AUTHOR = re.compile(
    r"unknown|\(?anonymous\)?|admin(istrator)?|owner|author|((microsoft office|windows) )?user|python-\w+|openpyxl",
    re.IGNORECASE,
)
_LONGEST_FIELD = 1000


def clean(text: str) -> str:
    """Valid Unicode, with no control character but the tab and the line feed."""
    data = text.encode(errors="surrogatepass")
    if len(data.translate(None, _CONTROL_LEADS)) == len(data):
        return text
    text = _COLOURS.sub("", text.replace("\r\n", "\n"))
    return _CONTROLS.sub(lambda found: _INSTEAD.get(found[0], ""), text)


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else clean(text)).split())


def paragraphs(text: str) -> str:
    return _GAPS.sub("\n\n", text).strip()


def rejoined(text: str) -> str:
    """Mends words that were split at the end of a line. A hyphen before a capital belongs to the word."""
    return _LINE_END_HYPHEN.sub(lambda found: "" if found[1].islower() else "-", text)


def real_title(title: str | None) -> str:
    """Drops what programs fill in by themselves."""
    title = one_line(title or "")
    return "" if len(title) <= _LONGEST_FIELD and _JUNK_TITLE.fullmatch(title) else title


def real_author(author: str | None) -> str:
    author = one_line(author or "")
    return "" if _JUNK_AUTHOR.fullmatch(author) else author


def polish(content: Content) -> None:
    for page in content.pages:
        page.text = clean(page.text)
        page.label = page.label and one_line(page.label)
    content.title = content.title and one_line(content.title)
    content.author = content.author and one_line(content.author)
