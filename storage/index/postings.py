"""Posting lists that are ready to score, and the recently used ones."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from geometry import bm25
from geometry.arrays import Floats, Ints

CACHE_BYTES = 20_000_000
_ENTRY_BYTES = 500


class Postings(NamedTuple):
    """The documents that hold a term, the share of its idf that each earns, and the largest share."""

    documents: Ints
    shares: Floats
    ceiling: float

    @classmethod
    def of(cls, documents: Ints, counts: Ints, lengths: Floats, average: float) -> "Postings":
        documents = documents.astype(np.uint32)
        shares = bm25.shares(counts, lengths.take(documents), average)
        return cls(documents, shares, shares.item(shares.argmax()))

    @property
    def size(self) -> int:
        return 8 * len(self.documents) + _ENTRY_BYTES


class _Recent:
    """One bound for the whole process, however many shelves and segments it has."""

    def __init__(self) -> None:
        self._lists: OrderedDict[Hashable, Postings] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Postings | None:
        with self._lock:
            if postings := self._lists.get(key):
                self._lists.move_to_end(key)
            return postings

    def keep(self, key: Hashable, postings: Postings) -> Postings:
        with self._lock:
            if self._lists.setdefault(key, postings) is postings:
                self._size += postings.size
            while self._size > CACHE_BYTES:
                self._size -= self._lists.popitem(last=False)[1].size
        return postings


recent = _Recent()
