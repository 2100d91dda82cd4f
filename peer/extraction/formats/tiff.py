"""Scans and faxes saved as TIFF, by page. A TIFF in grey or colour is taken for a photograph."""

import struct
from collections.abc import Iterator

from peer.extraction.cleaning import rejoined
from peer.extraction.formats import ocr
from peer.extraction.result import Found, Unreadable
from peer.extraction.source import Source
from protocol.content import Content, Page

_BYTE_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_SAMPLES_PER_PIXEL = 277
_BITS_PER_SAMPLE = 258


def read(source: Source) -> Found:
    pages = list(_pages(source))
    if not pages or any(tags.get(_SAMPLES_PER_PIXEL, 1) != 1 or tags.get(_BITS_PER_SAMPLE, 1) != 1 for tags in pages):
        raise Unreadable("unsupported", "it is a picture, not a black-and-white scan")
    image = source.read()
    texts = (ocr.recognise(image, "-c", f"tessedit_page_number={index}") for index in range(len(pages)))
    yield Content([Page(rejoined(text), str(number)) for number, text in enumerate(texts, 1)], source.kind)


def _pages(source: Source) -> Iterator[dict[int, int]]:
    """The tags of each page, read as short numbers."""
    if not (order := _BYTE_ORDERS.get(source.head[:4])):
        return
    stream, seen = source.seekable(), {0}
    (offset,) = struct.unpack(f"{order}I", source.head[4:8])
    while offset not in seen:
        seen.add(offset)
        stream.seek(offset)
        (count,) = struct.unpack(f"{order}H", stream.read(2))
        yield dict(struct.iter_unpack(f"{order}H6xH2x", stream.read(12 * count)))
        (offset,) = struct.unpack(f"{order}I", stream.read(4))
