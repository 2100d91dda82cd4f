"""What is counted of the shipped documents. A cluster's own counts include deleted ones, so they are never used."""

import io
import sqlite3
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Ints
from geometry.summary import Summary, combine
from storage.index.inversion import invert
from storage.opensearch.streams import Streams, Words, batches

FORMAT = 1
"""Raise it whenever a document would be sent differently: no checksum then agrees, and each index is filled again."""
_BYTES_AT_ONCE = 1_000_000


def marks_of(documents: NDArray[Any]) -> Ints:
    """Small enough that a cluster, which sums in double precision, sums them exactly."""
    marks: Ints = (documents["digest"] ^ documents["row"] * 40_503) % 2**20 + FORMAT
    return marks


@dataclass(frozen=True, eq=False)
class Tally:
    """`occurrences` is indexed by a word's number. `checksum` is the sum of the documents' marks."""

    summary: Summary = field(default_factory=Summary)
    occurrences: Ints = field(default_factory=lambda: np.zeros(1, np.int64))
    checksum: int = 0

    @classmethod
    def of(cls, streams: Streams, words: Words) -> "Tally":
        arrays, documents = invert(streams.stream(words)), streams.documents
        frequencies = np.diff(arrays["term_offsets"]).astype(np.uint32)
        summary = Summary(len(documents), int(documents["length"].sum()), arrays["terms"], frequencies, arrays["costs"])
        return cls(summary, np.bincount(streams.codes >> 1), int(marks_of(documents).sum()))

    @classmethod
    def of_rows(cls, reader: sqlite3.Connection, rows: Ints) -> "Tally":
        total = cls()
        for batch in batches(reader, rows, _BYTES_AT_ONCE):
            streams = Streams.read(reader, batch)
            total = total.plus(cls.of(streams, streams.words(reader)))
        return total

    def plus(self, other: "Tally") -> "Tally":
        occurrences = _sum(self.occurrences, other.occurrences)
        return Tally(combine([self.summary, other.summary]), occurrences, self.checksum + other.checksum)

    def minus(self, part: "Tally") -> "Tally":
        """Bounds stay valid as they are."""
        old, gone = self.summary, part.summary
        left = old.frequencies - gone.frequencies_of(old.terms)
        summary = Summary(old.documents - gone.documents, old.length - gone.length, old.terms, left, old.costs)
        return Tally(summary.only(left > 0), _sum(self.occurrences, -part.occurrences), self.checksum - part.checksum)

    def emptied(self) -> "Tally":
        """It keeps its length, so that no word's number is given out twice."""
        return Tally(occurrences=np.zeros_like(self.occurrences))

    def encode(self) -> bytes:
        summary, data = self.summary, io.BytesIO()
        totals = np.array([summary.documents, summary.length, self.checksum])
        np.savez(data, totals, summary.terms, summary.frequencies, summary.costs, self.occurrences)
        return data.getvalue()

    @classmethod
    def decode(cls, data: bytes) -> "Tally":
        totals, terms, frequencies, costs, occurrences = np.load(io.BytesIO(data)).values()
        documents, length, checksum = totals.tolist()
        return cls(Summary(documents, length, terms, frequencies, costs), occurrences, checksum)


def _sum(first: Ints, second: Ints) -> Ints:
    total = np.zeros(max(len(first), len(second)), np.int64)
    total[: len(first)] = first
    total[: len(second)] += second
    return total
