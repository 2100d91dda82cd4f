"""Scans and faxes saved as pictures. OCR takes seconds, so photographs are told from them by their shape."""

import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

from peer.extraction.cleaning import rejoined
from peer.extraction.formats import ocr
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page

_BYTE_ORDERS = {b"II*\0": "<", b"MM\0*": ">"}
_WIDTH, _HEIGHT, _BITS_PER_SAMPLE, _SAMPLES_PER_PIXEL = 256, 257, 258, 277
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2)
_PAPER = (297 / 210, 11 / 8.5, 14 / 8.5)
"""A4 and its kin, Letter and Legal. No camera has these proportions."""
_NARROWEST = 800


class Picture(NamedTuple):
    width: int
    height: int
    black_and_white: bool = False

    @property
    def is_scan(self) -> bool:
        short, long = sorted((self.width, self.height))
        return self.black_and_white or (
            short >= _NARROWEST and any(abs(long / short - paper) < 0.02 for paper in _PAPER)
        )


def read(source: Source) -> Found:
    pictures = list(_pictures(source.head, source.seekable()))
    if not (pictures and all(picture.is_scan for picture in pictures)):
        return
    image = source.read()
    texts = (ocr.recognise(image, "-c", f"tessedit_page_number={index}") for index in range(len(pictures)))
    yield Content([Page(rejoined(text), str(number)) for number, text in enumerate(texts, 1)], source.kind)


def _pictures(head: bytes, stream: IO[bytes]) -> Iterator[Picture]:
    if head.startswith(b"\x89PNG"):
        yield Picture(*struct.unpack(">II", head[16:24]))
    elif head.startswith(b"\xff\xd8\xff"):
        yield from _jpeg_frame(stream)
    elif order := _BYTE_ORDERS.get(head[:4]):
        yield from _tiff_pages(stream, order, *struct.unpack(f"{order}I", head[4:8]))


def _jpeg_frame(stream: IO[bytes]) -> Iterator[Picture]:
    stream.seek(2)
    while len(header := stream.read(9)) == 9 and header[0] == 0xFF:
        marker, length, height, width = struct.unpack(">xBHxHH", header)
        if marker in _JPEG_FRAMES:
            yield Picture(width, height)
            return
        stream.seek(2 + length - len(header), 1)


def _tiff_pages(stream: IO[bytes], order: str, offset: int) -> Iterator[Picture]:
    seen = {0}
    while offset not in seen:
        seen.add(offset)
        stream.seek(offset)
        (count,) = struct.unpack(f"{order}H", stream.read(2))
        entries = struct.iter_unpack(f"{order}HH4x4s", stream.read(12 * count))
        tags = {tag: struct.unpack_from(order + "IH"[kind == 3], value)[0] for tag, kind, value in entries}
        depth = tags.get(_SAMPLES_PER_PIXEL, 1), tags.get(_BITS_PER_SAMPLE, 1)
        yield Picture(tags.get(_WIDTH, 0), tags.get(_HEIGHT, 0), depth == (1, 1))
        (offset,) = struct.unpack(f"{order}I", stream.read(4))
