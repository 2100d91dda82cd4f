"""A stored segment. Its dictionary and a few numbers per document are in memory; the lists stay on disk."""

import copy
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Ints, Mask, distinct, locate, offsets_of, run_starts
from geometry.bm25 import KNOTS
from geometry.summary import Summary
from storage.database import Database
from storage.index import chunks
from storage.index.facets import Facet
from storage.index.postings import Postings, recent

_SCAN_TERMS = 10_000


class Segment:
    """Immutable: deleting gives a new view of the same stored arrays, with fewer documents `alive`."""

    def __init__(self, database: Database, number: int) -> None:
        self._database = database
        self.number = number
        self.table = table = self._read("documents")
        self.rows, self.ids, self.digests, self.dates = table["row"], table["id"], table["digest"], table["date"]
        self._lengths = table["length"].astype(np.float32)
        self._token = object()
        self._facets: dict[str, Facet] = {}
        self.starts = offsets_of(table["span"]).astype(np.uint32)
        self._term_offsets = self._read("term_offsets")
        self.alive: Mask = np.ones(len(table), bool)
        self.summary = Summary(
            len(table),
            int(table["length"].sum()),
            self._read("terms"),
            np.diff(self._term_offsets),
            self._read("costs").reshape(-1, KNOTS),
        )
        self._terms = self.summary.terms.data.cast("B").cast("q") if len(self.summary.terms) else memoryview(b"")

    @property
    def whole(self) -> bool:
        return self.summary.documents == len(self.rows)

    def keeping(self, alive: Mask) -> "Segment":
        """Counts the terms afresh, so statistics never include a deleted document. Bounds stay valid as they are."""
        alive = alive & self.alive
        if alive.sum() == self.summary.documents:
            return self
        frequencies = np.zeros_like(self.summary.frequencies)
        for first in range(0, len(frequencies) if alive.any() else 0, _SCAN_TERMS):
            edges = self._term_offsets[first : first + _SCAN_TERMS + 1]
            living = alive[self._read("postings", int(edges[0]), int(edges[-1]))["document"]]
            frequencies[first : first + _SCAN_TERMS] = np.add.reduceat(living, edges[:-1] - edges[0], dtype=np.uint32)
        view = copy.copy(self)
        view.alive = alive
        view.summary = Summary(
            int(alive.sum()),
            int(self.table["length"][alive].sum()),
            self.summary.terms,
            frequencies,
            self.summary.costs,
        )
        return view

    def frequency(self, term: int) -> int:
        place = self._place(term)
        return 0 if place is None else self.summary.frequencies.item(place)

    def holders(self, term: int) -> NDArray[Any]:
        """Each `document` that holds the term, with its `count`."""
        place = self._place(term)
        if place is None:
            return np.empty(0, chunks.POSTING)
        return self._read("postings", *self._term_offsets[place : place + 2].tolist())

    def postings(self, term: int, average: float) -> Postings | None:
        if postings := recent.get(key := (self._token, term, average)):
            return postings
        if not len(holders := self.holders(term)):
            return None
        return recent.keep(key, Postings.of(holders["document"], holders["count"], self._lengths, average))

    def prefix_postings(self, prefix: str, average: float) -> Postings | None:
        if not len(owners := self.owners(self.positions(self.vocabulary.starting(prefix)))):
            return None
        starts = run_starts(owners)
        return Postings.of(owners[starts], np.diff(starts, append=len(owners)), self._lengths, average)

    def facet(self, kind: str) -> Facet:
        if kind not in self._facets:
            self._facets[kind] = Facet(self._database.reader, kind, self.rows)
        return self._facets[kind]

    def place_of(self, row: int) -> int | None:
        """Which document has this row, if any here has."""
        order, rows = self._by_row, self.rows
        at = bisect_left(order, row, key=rows.item)
        return order[at] if at < len(order) and rows.item(order[at]) == row else None

    @cached_property
    def _by_row(self) -> memoryview:
        return self.rows.argsort(kind="stable").astype(np.uint32).data

    def newest(self, documents: Ints, depth: int) -> Ints:
        """Places among these documents, enough to hold the newest `depth` contents."""
        most = 2 * depth
        while most < len(documents):
            places = self._recency.take(documents).argpartition(most)[:most]
            if len(distinct(self.digests[documents.take(places)])) > depth:
                return places
            most *= 4
        return np.arange(len(documents))

    @cached_property
    def _recency(self) -> Ints:
        ranks = np.empty(len(self.table), np.uint32)
        ranks[np.lexsort((self.digests, -self.dates))] = np.arange(len(ranks))
        return ranks

    def _place(self, term: int) -> int | None:
        # For a handful of terms, bisecting in place is quicker than a call into numpy.
        place = bisect_left(self._terms, term)
        return place if place < len(self._terms) and self._terms[place] == term else None

    def owners(self, positions: Ints) -> Ints:
        return self.starts.searchsorted(positions, "right") - 1

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        return Vocabulary(self._read("spellings").tobytes(), self._read("word_terms"), self._read("word_offsets"))

    def stemmed_to(self, term: int) -> Sequence[int]:
        """The vocabulary entries that have this term."""
        place = self._place(term)
        return () if place is None else self.vocabulary.of_term(place)

    def positions(self, entries: range) -> Ints:
        """Where any of these neighbouring vocabulary entries stands, in order."""
        offsets = self.vocabulary.offsets
        if not entries:
            return np.empty(0, np.uint32)
        found = self._read("positions", int(offsets[entries.start]), int(offsets[entries.stop]))
        return found if len(entries) == 1 else distinct(found)

    def occurrences(self, entries: range) -> Ints:
        """How often each of these neighbouring vocabulary entries stands in a living document."""
        edges = self.vocabulary.offsets[entries.start : entries.stop + 1]
        if self.whole or not entries:
            return np.diff(edges)
        living = self.alive[self.owners(self._read("positions", int(edges[0]), int(edges[-1])))]
        return np.add.reduceat(living, edges[:-1] - edges[0], dtype=np.uint32)

    def phrase_positions(self, words: Sequence[str]) -> Ints:
        """Where the phrase starts. The rarest word goes first, so most lists are only probed."""
        offsets = self.vocabulary.offsets
        entries = [self.vocabulary.spelt(word) for word in words]
        order = sorted(range(len(words)), key=lambda i: offsets[entries[i].stop] - offsets[entries[i].start])
        starts: Ints = np.empty(0, np.uint32)
        for turn, i in enumerate(order):
            found = self.positions(entries[i])
            starts = starts[locate(found, starts + np.uint32(i))[1]] if turn else found[found >= i] - np.uint32(i)
            if not len(starts):
                break
        return starts

    def _read(self, name: str, start: int = 0, stop: int = -1) -> NDArray[Any]:
        return chunks.read(self._database.reader, self.number, name, start, stop)


class Vocabulary:
    """A segment's words in order, kept as one string of bytes: a list of them would take ten times the memory."""

    def __init__(self, spellings: bytes, terms: Ints, offsets: Ints) -> None:
        self._spellings = spellings
        ends = np.flatnonzero(np.frombuffer(spellings, np.uint8) == ord("\n"))
        self._edges = np.concatenate(([0], ends + 1)).astype(np.uint32).data
        order = terms.argsort()
        self._by_term = order.astype(np.uint32).data
        self._term_edges = np.append(run_starts(terms.take(order)), len(order)).astype(np.uint32).data
        self.offsets = offsets

    def __len__(self) -> int:
        return len(self._by_term)

    def __getitem__(self, entry: int) -> str:
        return self._spellings[self._edges[entry] : self._edges[entry + 1] - 1].decode()

    def spelt(self, word: str) -> range:
        return range(bisect_left(self, word), bisect_left(self, word + "\0"))

    def holding(self, words: Iterable[str]) -> list[range]:
        """The entries of those words that are here."""
        firsts = ((bisect_left(self, word), word) for word in words)
        return [self.spelt(word) for first, word in firsts if first < len(self) and self[first] == word]

    def starting(self, prefix: str) -> range:
        return range(bisect_left(self, prefix), bisect_left(self, prefix + "\U0010ffff"))

    def of_term(self, place: int) -> Sequence[int]:
        """The entries of the term that has this place among the segment's."""
        return self._by_term[self._term_edges[place] : self._term_edges[place + 1]]
