"""Draws the pages of an untrusted PDF, and says where their words are. It runs in a worker process."""

import ctypes
import re
import struct
import zlib
from contextlib import closing
from typing import Any

from msgspec import Struct

from peer.text.snippets import Highlighter
from protocol.errors import BadInput, NotFound
from protocol.search import Query

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the page's width and height."""

_GRID = 100_000
_MOST_DOTS = 12_000_000
_MOST_CHARACTERS = 100_000
_LINE_END_HYPHENS = (0x02, 0xFFFE)


class DrawnPage(Struct):
    """A word keeps the space or line end that follows it. A match has a box for each line that it is on."""

    png: bytes
    words: list[tuple[str, Box]]
    matches: list[list[Box]]


def page_sizes(data: bytes) -> list[tuple[float, float]]:
    with closing(_opened(data)) as document:
        return [document.get_page_size(index) for index in range(len(document))]


def draw_page(data: bytes, index: int, width: int, query: Query, languages: tuple[str, ...]) -> DrawnPage:
    import pypdfium2 as pdfium

    with closing(_opened(data)) as document:
        document.init_forms()
        try:
            page = document[index]
            scale = min(width / page.get_width(), (_MOST_DOTS / page.get_width() / page.get_height()) ** 0.5)
            png = _png(page.render(scale, rev_byteorder=True, force_bitmap_format=pdfium.raw.FPDFBitmap_BGR))
            text, boxes = _characters(page)
        except pdfium.PdfiumError:
            raise NotFound(f"page {index + 1} is missing or damaged") from None
    words = [
        (text[start : word.end() if end == word.end(1) else end], box)
        for word in re.finditer(r"(\S+)\s*", text)
        for start, end, box in _lines(boxes, *word.span(1))
    ]
    highlighter = Highlighter(query)
    spans = {span for language in languages for span in highlighter.spans(text, language)} if query.scored else ()
    return DrawnPage(png, words, [[box for _, _, box in _lines(boxes, *span)] for span in sorted(spans)])


def _opened(data: bytes) -> Any:
    import pypdfium2 as pdfium

    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError:
        raise BadInput("this PDF is damaged or has a password") from None


def _characters(page: Any) -> tuple[str, list[Box | None]]:
    """The text, with a box for each character that is not a space."""
    from pypdfium2 import raw

    def placed(x: float, y: float) -> tuple[float, float]:
        across, down = ctypes.c_int(), ctypes.c_int()
        raw.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, x, y, across, down)
        return across.value / _GRID, down.value / _GRID

    layer, characters, boxes = page.get_textpage(), list[str](), list[Box | None]()
    for index in range(min(layer.count_chars(), _MOST_CHARACTERS)):
        code = raw.FPDFText_GetUnicode(layer, index)
        if 0xDC00 <= code < 0xE000 and characters and "\ud800" <= characters[-1] < "\udc00":
            characters[-1] = (characters[-1] + chr(code)).encode("utf-16", "surrogatepass").decode("utf-16")
        elif 0 < code <= 0x10FFFF and code not in _LINE_END_HYPHENS:
            left, bottom, right, top = layer.get_charbox(index, loose=True)
            xs, ys = zip(placed(left, top), placed(right, bottom), strict=True)
            characters.append(chr(code))
            boxes.append(None if chr(code).isspace() else (min(xs), min(ys), max(xs), max(ys)))
    return "".join(characters).encode(errors="replace").decode(), boxes


def _lines(boxes: list[Box | None], start: int, end: int) -> list[tuple[int, int, Box]]:
    """Joins the boxes of these characters for as long as they stay on one line."""
    lines: list[tuple[int, int, Box]] = []
    for index in range(start, end):
        if not (box := boxes[index]):
            continue
        first, _, line = lines[-1] if lines else (index, index, None)
        if line and _continues(line, box):
            grown = min(line[0], box[0]), min(line[1], box[1]), max(line[2], box[2]), max(line[3], box[3])
            lines[-1] = first, index + 1, grown
        else:
            lines.append((index, index + 1, box))
    return lines


def _continues(line: Box, box: Box) -> bool:
    """A line runs across the page, or down it where the page is turned or the script is vertical."""
    across = line[1] <= (box[1] + box[3]) / 2 <= line[3]
    return across or abs(line[0] - box[0]) + abs(line[2] - box[2]) < (box[2] - box[0]) / 4


def _png(bitmap: Any) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = bytes(bitmap.buffer)
    rows = b"".join(b"\0" + pixels[at : at + 3 * bitmap.width] for at in range(0, len(pixels), bitmap.stride))
    header = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b"")
