"""The columns that filters look at, held in memory from a segment's first use of each."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from geometry.arrays import Ints, Mask, locate

COLUMNS = {"name": "folded_name", "type": "type", "in": "folded_folder", "author": "folded_author"}
_APART = b"\xff"
"""UTF-8 never uses this byte."""


class Facet:
    """The distinct values of one column, and which of them each document has. Most columns have very few."""

    def __init__(self, reader: sqlite3.Connection, kind: str, rows: Ints) -> None:
        stored = reader.execute(
            f"SELECT row, {COLUMNS[kind]} FROM documents WHERE row IN (SELECT value FROM json_each(?)) ORDER BY row",
            [str(np.sort(rows).tolist())],
        )
        codes = defaultdict[str, int](count().__next__)
        pairs = np.fromiter((number for row, value in stored for number in (row, codes[value])), np.int64)
        # A document that is gone by now gets any value: it is not alive in any later view.
        self._codes = np.append(pairs[1::2], 0)[locate(pairs[::2].copy(), rows)[0]].astype(np.uint32)
        values = _APART.join([b"", *map(str.encode, codes), b"", b""])
        self._values = np.frombuffer(values, np.uint8)
        self._edges = np.flatnonzero(self._values == ord(_APART))

    def among(self, words: Sequence[str]) -> Mask:
        equal = np.zeros(len(self._edges), bool)
        for word in words:
            equal |= self._holding(_APART + word.encode() + _APART)
        return equal.take(self._codes)

    def holding_all(self, words: Sequence[str]) -> Mask:
        holding = np.ones(len(self._edges), bool)
        for word in filter(None, words):
            holding &= self._holding(word.encode())
        return holding.take(self._codes)

    def _holding(self, part: bytes) -> Mask:
        """The values lie end to end, so each byte of the part is one comparison for them all."""
        starts = np.flatnonzero(self._values == part[0])
        for shift in range(1, len(part)):
            if not len(starts):
                break
            starts = starts.compress(self._values.take(starts + shift, mode="clip") == part[shift])
        holding = np.zeros(len(self._edges), bool)
        holding[self._edges.searchsorted(starts, "right") - 1] = True
        return holding
