"""Each shipped document's words in order, as numbers: all that is needed to count it, score it or index it again.

A code is twice a word's number, plus one if the word shares the position of the one before. Number 0 is a gap.
"""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Ints, locate, offsets_of, run_starts
from storage.index.chunks import DOCUMENT
from storage.index.inversion import Stream

AMONG = "IN (SELECT value FROM json_each(?))"
LONG = 5000
"""A document of more words also has them counted, so that most queries need not unpack it."""
_COUNT = np.dtype([("number", "<u4"), ("count", "<u2")])


def listed(values: Ints | Sequence[object]) -> str:
    """The parameter of an `AMONG`."""
    return msgspec.json.encode(values.tolist() if isinstance(values, np.ndarray) else values).decode()


class Words(NamedTuple):
    """Some entries of the `words` table."""

    numbers: Ints
    spellings: list[str]
    terms: Ints

    @classmethod
    def where(cls, reader: sqlite3.Connection, *tests: tuple[str, Sequence[object]]) -> "Words":
        """Those that pass any of the tests, each of which comes with its parameters."""
        select = "SELECT number, spelling, term FROM words WHERE"
        rows = {row for test, values in tests for row in reader.execute(f"{select} {test}", values)}
        numbers, spellings, terms = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(np.array(numbers, np.int64), list(spellings), np.array(terms, np.int64))

    def places(self, numbers: Ints) -> Ints:
        """For each number, its place here counted from 1, or 0 if it is not here."""
        table = np.zeros(int(self.numbers.max(initial=0)) + 2, np.uint32)
        table[self.numbers] = np.arange(1, len(self.numbers) + 1)
        return table.take(numbers, mode="clip")


def starting(prefix: str) -> tuple[str, Sequence[object]]:
    return "spelling >= ? AND spelling < ?", (prefix, prefix + "\U0010ffff")


class Streams(NamedTuple):
    """Several documents' codes, end to end. Those of document i start at `edges[i]`."""

    documents: NDArray[Any]
    codes: Ints
    edges: Ints

    @classmethod
    def of(cls, stream: Stream, numbers: Ints) -> "Streams":
        """`numbers` follows the stream's words."""
        # The word that takes a position is shorter than any that share it, since those contain it.
        by_length = np.argsort([len(word) for word in stream.words], kind="stable")
        keys = stream.positions.astype(np.int64) << 32 | by_length.argsort()[stream.occurrences]
        keys.sort()
        positions, codes = keys >> 32, (2 * numbers[by_length]).astype(np.uint32)[keys.astype(np.uint32)]
        sharing = np.ones(len(keys), bool)
        sharing[run_starts(positions)] = False
        starts = offsets_of(stream.documents["span"])
        placed = np.zeros(starts[-1], np.uint32)
        placed[positions[~sharing]] = codes[~sharing]
        merged = np.insert(placed, positions[sharing] + 1, codes[sharing] + 1)
        return cls(stream.documents, merged, starts + positions[sharing].searchsorted(starts))

    @classmethod
    def read(cls, reader: sqlite3.Connection, rows: Ints) -> "Streams":
        stored = reader.execute(f"SELECT facts, codes FROM streams WHERE row {AMONG}", (listed(rows),)).fetchall()
        planes = [np.frombuffer(zlib.decompress(codes), np.uint8).reshape(4, -1) for _, codes in stored]
        edges = offsets_of(np.array([each.shape[1] for each in planes], np.int64))
        codes = np.stack(list(np.hstack([np.empty((4, 0), np.uint8), *planes])), axis=1).view("<u4").ravel()
        return cls(np.frombuffer(b"".join([facts for facts, _ in stored]), DOCUMENT), codes, edges)

    def stored(self) -> Iterator[tuple[int, bytes, bytes | None, bytes]]:
        """Rows of the `streams` table. Bytes of one rank lie together, where they compress far better."""
        planes = self.codes.astype("<u4").view(np.uint8).reshape(-1, 4).T
        for document, start, end in zip(self.documents, self.edges[:-1], self.edges[1:], strict=True):
            counts = _counts(self.codes[start:end] >> 1) if end - start > LONG else None
            yield int(document["row"]), document.tobytes(), counts, zlib.compress(planes[:, start:end].tobytes(), 1)

    def words(self, reader: sqlite3.Connection) -> Words:
        return Words.where(reader, (f"number {AMONG}", [listed(np.flatnonzero(np.bincount(self.codes >> 1)))]))

    def stream(self, words: Words) -> Stream:
        """Only these words are in it, each where it stood."""
        places = words.places(self.codes >> 1)
        kept = np.flatnonzero(places)
        positions = kept - np.flatnonzero(self.codes & 1).searchsorted(kept, "right")
        return Stream(self.documents, words.spellings, words.terms, places[kept] - 1, positions)


def _counts(numbers: Ints) -> bytes:
    distinct, counts = np.unique(numbers, return_counts=True)
    return np.rec.fromarrays([distinct, counts.clip(max=0xFFFF)], _COUNT).tobytes()


def counted(reader: sqlite3.Connection, rows: Ints, words: Words) -> Stream:
    """Of those documents that are `LONG`: these words, as often as they occur, but all at one position."""
    select = f"SELECT facts, counts FROM streams WHERE counts IS NOT NULL AND row {AMONG}"
    documents, occurrences = bytearray(), list[Ints]()
    for facts, data in reader.execute(select, (listed(rows),)):
        counts = np.frombuffer(data, _COUNT)
        places, found = locate(counts["number"], words.numbers)
        documents += facts
        occurrences.append(np.flatnonzero(found).repeat(counts["count"][places[found]]))
    table = np.frombuffer(documents, DOCUMENT)
    table["span"] = 1
    positions = np.arange(len(table)).repeat([len(each) for each in occurrences])
    return Stream(table, words.spellings, words.terms, np.concatenate([positions[:0], *occurrences]), positions)


def batches(reader: sqlite3.Connection, rows: Ints, size: int) -> list[Ints]:
    """The rows that have streams, in parts of about `size` stored bytes. A word takes about two."""
    select = f"SELECT row, length(codes) FROM streams WHERE row {AMONG}"
    found: Ints = np.fromiter(reader.execute(select, (listed(rows),)), np.dtype((np.int64, 2)))
    return np.split(found[:, 0], run_starts(offsets_of(found[:, 1])[:-1] // size)[1:]) if len(found) else []
