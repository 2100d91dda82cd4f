"""The columns that filters look at, held in memory from a segment's first use of each."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import count

import numpy as np

from geometry.arrays import Ints, Mask, locate

COLUMNS = {"name": "folded_name", "type": "type", "in": "folded_folder", "author": "folded_author"}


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
        self._values = np.array([*codes, ""], np.dtypes.StringDType())

    def among(self, words: Sequence[str]) -> Mask:
        return np.isin(self._values, list(words)).take(self._codes)

    def holding_all(self, words: Sequence[str]) -> Mask:
        holding = np.ones(len(self._values), bool)
        for word in words:
            holding &= np.strings.find(self._values, word) >= 0
        return holding.take(self._codes)
