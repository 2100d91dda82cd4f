"""A segment's arrays, cut into rows that each fill one database page, so that any slice is a cheap read."""

import sqlite3
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

DOCUMENT = np.dtype(
    [("row", "<i8"), ("id", "<i8"), ("digest", "<i8"), ("date", "<i8"), ("length", "<u4"), ("span", "<u4")]
)
POSTING = np.dtype([("document", "<u4"), ("count", "<u2")])

ARRAYS: dict[str, np.dtype[Any]] = {
    "documents": DOCUMENT,
    "terms": np.dtype("<i8"),
    "costs": np.dtype("<f2"),
    "term_offsets": np.dtype("<u4"),
    "postings": POSTING,
    "spellings": np.dtype("u1"),
    "word_terms": np.dtype("<i8"),
    "word_offsets": np.dtype("<u4"),
    "positions": np.dtype("<u4"),
}
_NUMBERS = {name: number for number, name in enumerate(ARRAYS)}
_CHUNK = 8136
_END = _CHUNK << 24


def key_range(segment: int) -> tuple[int, int]:
    return segment << 28, (segment + 1 << 28) - 1


def cut(segment: int, arrays: Mapping[str, NDArray[Any]]) -> Iterator[tuple[int, bytes]]:
    for name, dtype in ARRAYS.items():
        data = arrays[name].astype(dtype, copy=False).tobytes()
        for start in range(0, len(data), _CHUNK):
            yield segment << 28 | _NUMBERS[name] << 24 | start // _CHUNK, data[start : start + _CHUNK]


def read(reader: sqlite3.Connection, segment: int, name: str, start: int = 0, stop: int = -1) -> NDArray[Any]:
    """A slice of an array, or all of it."""
    dtype = ARRAYS[name]
    first, last = start * dtype.itemsize, _END if stop < 0 else stop * dtype.itemsize
    base = segment << 28 | _NUMBERS[name] << 24
    rows = reader.execute(
        "SELECT data FROM chunks WHERE key BETWEEN ? AND ?", (base + first // _CHUNK, base + (last - 1) // _CHUNK)
    )
    return np.frombuffer(b"".join([data for (data,) in rows]), dtype, -1 if stop < 0 else stop - start, first % _CHUNK)
