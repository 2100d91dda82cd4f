"""A shelf is a set of documents with statistics of its own, such as the private ones or the shared ones."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Floats, Ints
from geometry.summary import Summary, combine
from protocol.search import MAX_COPIES, Ask, Candidate, Query, Statistics, document_id
from storage.database import Database
from storage.index import matching, scoring
from storage.index.segment import Segment

PRIVATE = "private"
SHARED = "shared"

_Found = tuple[NDArray[Any], Floats]
"""Rows of a segment's table of documents, and their scores."""
_VECTORS = "SELECT row, vector, type, folded_folder FROM documents WHERE row IN"


@dataclass(frozen=True)
class Owner:
    """Whose documents these are: the member id that their ids start with, and the name that `peer:` matches."""

    id: str
    folded_name: str = ""


@dataclass(frozen=True)
class Shelf:
    """A snapshot. Its `version` grows with each change of its documents, and merging segments is no change.

    Its methods are all that a peer knows of an index, and `storage.opensearch` stands behind the same ones. There,
    `search` waits on a network: it belongs on the shelf's `threads`, and it may raise `Unreachable`.
    """

    database: Database
    segments: tuple[Segment, ...] = ()
    version: int = 0
    threads: Executor | None = None

    @property
    def documents(self) -> int:
        return sum(segment.summary.documents for segment in self.segments)

    def summary(self) -> Summary:
        return combine([segment.summary for segment in self.segments])

    def statistics(self, query: Query) -> Statistics:
        segments = self.segments
        frequencies = [sum([segment.frequency(term) for segment in segments]) for term, _ in query.terms]
        return Statistics(self.documents, sum([segment.summary.length for segment in segments]), frequencies)

    def spellings(self, term: int) -> list[str]:
        """The words here that stem to this term."""
        return [segment.vocabulary[entry] for segment in self.segments for entry in segment.stemmed_to(term)]

    def words_starting(self, prefix: str, most: int) -> Counter[str]:
        """How often the commonest words with this prefix occur."""
        return _counts(((segment, segment.vocabulary.starting(prefix)) for segment in self.segments), most)

    def words_among(self, words: Collection[str]) -> Counter[str]:
        return _counts(((s, entries) for s in self.segments for entries in s.vocabulary.holding(words)), len(words))

    def holding(self, rows: Sequence[int], query: Query) -> "Shelf":
        """A shelf whose segments say where the query's words stand in these documents."""
        return self

    def keeping(self, rows: Ints) -> Self:
        """As if every other document were deleted."""
        masks = [(segment, np.isin(segment.rows, rows)) for segment in self.segments]
        return self._with([segment.keeping(mask) for segment, mask in masks if mask.any()])

    def without(self, rows: Ints) -> Self:
        """The very same shelf if it has none of these documents."""
        return self._with([segment.keeping(~np.isin(segment.rows, rows)) for segment in self.segments])

    def _with(self, segments: Sequence[Segment]) -> Self:
        return self if tuple(segments) == self.segments else replace(self, segments=tuple(segments))

    def search(self, ask: Ask, owner: Owner) -> list[Candidate]:
        query, reader = ask.query, self.database.reader
        weighting = scoring.Weighting(query, ask.statistics)
        masks = [matching.allowed(segment, query, owner.folded_name) for segment in self.segments]
        depth = 2**31 if query.newest_first else ask.depth
        while True:
            floor = ask.floor
            found: list[_Found] = []
            for segment, mask in zip(self.segments, masks, strict=True):
                if query.scored:
                    documents, scores, floor = scoring.best(segment, weighting, mask, depth, floor)
                else:
                    documents = np.flatnonzero(segment.alive if mask is None else mask)
                    scores = np.zeros(len(documents))
                if query.newest_first:
                    places = segment.newest(documents, ask.depth)
                    documents, scores = documents.take(places), scores.take(places)
                if len(documents):
                    found.append((segment.table.take(documents), scores))
            candidates, rows = _fold(found, floor, ask, owner)
            if len(candidates) == ask.depth or floor == ask.floor:
                break
            depth *= 4  # Copies took some of the places, and the floor must count distinct contents.
        if ask.vectors and rows:
            by_row = dict(zip(rows, candidates, strict=True))
            for row, vector, kind, folder in reader.execute(f"{_VECTORS} ({','.join('?' * len(rows))})", rows):
                candidate = by_row[row]
                candidate.vector, candidate.type, candidate.folder = vector, kind, crc32((owner.id + folder).encode())
        return candidates


def _counts(places: Iterable[tuple[Segment, range]], most: int) -> Counter[str]:
    """A word whose documents were all deleted is left out."""
    counts: Counter[str] = Counter()
    for segment, entries in places:
        sizes = segment.occurrences(entries)
        for place in sizes.argsort(kind="stable")[-most:].tolist():
            if sizes[place]:
                counts[segment.vocabulary[entries.start + place]] += int(sizes[place])
    return counts


def _fold(found: Sequence[_Found], floor: float, ask: Ask, owner: Owner) -> tuple[list[Candidate], list[int]]:
    """The best contents in their final order, and a row for each."""
    if not found:
        return [], []
    table, scores = found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((table["digest"], -(table["date"] if ask.query.newest_first else scores)))
    contents: dict[int, Candidate] = {}
    rows: list[int] = []
    step = 2 * ask.depth + MAX_COPIES
    for start in range(0, len(order), step):
        batch = order[start : start + step]
        for (row, number, digest, date, _, _), score in zip(
            table.take(batch).tolist(), scores.take(batch).tolist(), strict=True
        ):
            if digest in contents:
                if len(contents[digest].ids) < MAX_COPIES:
                    contents[digest].ids.append(document_id(owner.id, number))
            elif len(contents) == ask.depth or score < floor:
                return list(contents.values()), rows
            else:
                contents[digest] = Candidate(digest, score, [document_id(owner.id, number)], date)
                rows.append(row)
    return list(contents.values()), rows
