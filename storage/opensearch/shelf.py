"""The shared shelf of a peer that has a cluster. Its `segments` are only those that have not been shipped yet."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Ints
from geometry.summary import Summary, combine
from protocol.search import Ask, Candidate, Condition, Query, Statistics
from storage.database import Database
from storage.index import chunks
from storage.index.columns import numbers
from storage.index.inversion import invert
from storage.index.segment import Segment
from storage.index.shelf import SHARED, Owner, Shelf
from storage.opensearch import queries
from storage.opensearch.searching import Searching
from storage.opensearch.streams import AMONG, Streams, Words, batches, counted, listed, starting
from storage.opensearch.tally import Tally

_BYTES_AT_ONCE = 4_000_000


class Excerpt(Segment):
    """A segment in memory, of a few documents and only the words that one query asks about."""

    def __init__(self, database: Database, arrays: Mapping[str, NDArray[Any]]) -> None:
        self._arrays = {name: arrays[name].astype(dtype).ravel() for name, dtype in chunks.ARRAYS.items()}
        super().__init__(database, -int(arrays["documents"]["row"][0]))

    def _read(self, name: str, start: int = 0, stop: int = -1) -> NDArray[Any]:
        return self._arrays[name][start : None if stop < 0 else stop]


@dataclass(frozen=True, kw_only=True, eq=False)
class ClusterShelf(Shelf):
    """`gone` are rows that are still listed as shipped, but are no longer in the tally nor in any result."""

    send: Callable[[dict[str, Any]], dict[str, Any]]
    tally: Tally
    gone: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    files: Sequence[int] | None = None

    @property
    def documents(self) -> int:
        return super().documents + self.tally.summary.documents

    @property
    def unshipped(self) -> Shelf:
        return Shelf(self.database, self.segments)

    def summary(self) -> Summary:
        return combine([super().summary(), self.tally.summary])

    def statistics(self, query: Query) -> Statistics:
        shipped = self.tally.summary
        frequencies = shipped.frequencies_of(np.array([term for term, _ in query.terms], np.int64)).tolist()
        return self.unshipped.statistics(query).plus(Statistics(shipped.documents, shipped.length, frequencies))

    def search(self, ask: Ask, owner: Owner) -> list[Candidate]:
        """The same scorer as ever decides, over the segments that are here and excerpts of what the cluster finds."""
        query, segments = ask.query, list(self.segments)
        words = self._asked_about(query)
        placed = bool(query.prefixes) or any(each.kind in ("phrase", "prefix") for each in _conditions(query))

        def take(rows: Ints) -> list[Candidate]:
            segments.extend(self._excerpts(rows, words, placed=placed))
            return Shelf(self.database, tuple(segments)).search(ask, owner)

        best = self.unshipped.search(ask, owner)
        if not self.tally.summary.documents:
            return best
        required, excluded = queries.restrictions(query, owner.folded_name)
        required += [] if self.files is None else [queries.among("file", self.files)]
        searching = Searching(ask, self.send, take, required, excluded, best)

        def expand(prefix: str, most: int) -> Sequence[str] | None:
            found = sorted({word for word in words.spellings if word.startswith(prefix)})
            return found if len(found) <= most else None

        return searching.by_date() if query.newest_first else searching.by_score(self.tally.summary, expand)

    def holding(self, rows: Sequence[int], query: Query) -> Shelf:
        excerpts = self._excerpts(np.array(rows, np.int64), self._asked_about(query)) if rows else []
        return Shelf(self.database, (*self.segments, *excerpts))

    def spellings(self, term: int) -> list[str]:
        return [*super().spellings(term), *self._counts(("term = ?", [term]))]

    def words_starting(self, prefix: str, most: int) -> Counter[str]:
        return super().words_starting(prefix, most) + Counter(dict(self._counts(starting(prefix)).most_common(most)))

    def words_among(self, words: Collection[str]) -> Counter[str]:
        return super().words_among(words) + self._counts((f"spelling {AMONG}", [listed(list(words))]))

    def without(self, rows: Ints) -> Self:
        shelf, reader = super().without(rows), self.database.reader
        leaving = np.setdiff1d(numbers(reader, "row", f"FROM shipped WHERE row {AMONG}", [listed(rows)]), self.gone)
        if not len(leaving):
            return shelf
        gone = np.union1d(self.gone, leaving)
        if 2 * len(leaving) < self.tally.summary.documents:
            return replace(shelf, gone=gone, tally=self.tally.minus(Tally.of_rows(reader, leaving)))
        staying = np.setdiff1d(numbers(reader, "row", "FROM shipped"), gone)
        return replace(shelf, gone=gone, tally=self.tally.emptied().plus(Tally.of_rows(reader, staying)))

    def keeping(self, rows: Ints) -> Self:
        reader = self.database.reader
        others = np.concatenate([numbers(reader, "row", "FROM shipped"), *(each.rows for each in self.segments)])
        files = numbers(reader, "DISTINCT file", f"FROM documents WHERE row {AMONG}", [listed(rows)])
        return replace(self.without(np.setdiff1d(others, rows)), files=files.tolist())

    def _excerpts(self, rows: Ints, words: Words, *, placed: bool = True) -> list[Excerpt]:
        """Of the rows that are shared now, whatever the cluster still holds. Unless `placed`, positions may be lost."""
        reader = self.database.reader
        living = f"FROM shipped JOIN documents USING (row) WHERE shelf = ? AND row {AMONG}"
        rows = np.setdiff1d(numbers(reader, "row", living, [SHARED, listed(rows)]), self.gone)
        for segment in self.segments:  # It may have been shipped since this snapshot was taken.
            rows = rows[~np.isin(rows, segment.rows[segment.alive])]
        long = counted(reader, rows[:0] if placed else rows, words)
        rest = batches(reader, np.setdiff1d(rows, long.documents["row"]), _BYTES_AT_ONCE)
        streams = [long, *(Streams.read(reader, batch).stream(words) for batch in rest)]
        return [Excerpt(self.database, invert(stream)) for stream in streams if len(stream.documents)]

    def _asked_about(self, query: Query) -> Words:
        conditions = _conditions(query)
        terms = [term for term, _ in query.terms] + [term for condition in conditions for term in condition.terms]
        spelt = [word for condition in conditions if condition.kind == "phrase" for word in condition.words]
        prefixes = {*query.prefixes, *(word for each in conditions if each.kind == "prefix" for word in each.words)}
        tests = (f"term {AMONG}", [listed(terms)]), (f"spelling {AMONG}", [listed(spelt)]), *map(starting, prefixes)
        return Words.where(self.database.reader, *tests)

    def _counts(self, test: tuple[str, Sequence[object]]) -> Counter[str]:
        words, counts, occurrences = Words.where(self.database.reader, test), Counter[str](), self.tally.occurrences
        for number, word in zip(words.numbers.tolist(), words.spellings, strict=True):
            counts[word] += occurrences.item(number) if number < len(occurrences) else 0
        return +counts


def _conditions(query: Query) -> list[Condition]:
    return [*query.excluded, *(condition for group in query.required for condition in group)]
