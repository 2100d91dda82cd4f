"""Whoever has documents to search: a peer, a mirror on a peer, or a neighbouring group. All are asked alike."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from geometry import bm25
from geometry.arrays import Floats, Ints, locate, spread
from geometry.summary import Summary, stack
from protocol.message import Reply, Request
from protocol.search import Query, Statistics
from protocol.summaries import Standing


class Channel(Protocol):
    def send(self, request: Request[Reply]) -> asyncio.Future[Reply]: ...


@dataclass(eq=False)
class Holder:
    """`owner` is whose documents these are, or for a group its id. `shelf` is empty but for a mirror."""

    link: Channel
    owner: str
    shelf: str = ""
    is_group: bool = False
    summary: Summary = field(default_factory=Summary)
    number: int = 0
    standing: Standing = field(default_factory=Standing)


class TermTable:
    """Many summaries under one dictionary, so that a query costs the same with a thousand peers as with ten."""

    def __init__(self, summaries: Sequence[Summary] = ()) -> None:
        self.summaries = list(summaries)
        self.rows, self.sources = stack(summaries)


class Holdings:
    """The holders' summaries at one moment. Those that changed since the table was built are looked up one by one."""

    def __init__(self, holders: Sequence[Holder], table: TermTable) -> None:
        self.holders = [holder for holder in holders if holder.summary.documents]
        self.numbers = [holder.number for holder in self.holders]
        self.summaries = [holder.summary for holder in self.holders]
        self.documents = sum(summary.documents for summary in self.summaries)
        self._length = sum(summary.length for summary in self.summaries)
        self._table = table
        places = {summary: place for place, summary in enumerate(self.summaries)}
        self._places = np.array([places.pop(summary, -1) for summary in table.summaries], np.intp)
        self.loose = places
        self.outdated = int((self._places < 0).sum())

    def look_up(self, terms: Ints) -> "Rows":
        rows = self._table.rows
        first = rows.terms.searchsorted(terms)
        sizes = rows.terms.searchsorted(terms, "right") - first
        found = spread(first, sizes)
        holders, which = self._places.take(self._table.sources.take(found)), np.arange(len(terms)).repeat(sizes)
        if self.outdated:
            found, which, holders = found[holders >= 0], which[holders >= 0], holders[holders >= 0]
        parts = [(holders, which, rows.frequencies.take(found), rows.costs.take(found, axis=0))]
        for summary, place in self.loose.items():
            places, held = locate(summary.terms, terms)
            found = places[held]
            parts.append(
                (np.full(len(found), place), np.flatnonzero(held), summary.frequencies[found], summary.costs[found])
            )
        return Rows(*(map(np.concatenate, zip(*parts, strict=True)) if self.loose else parts[0]))

    def statistics(self, query: Query, rows: "Rows") -> Statistics:
        frequencies = np.bincount(rows.terms, rows.frequencies, len(query.terms)).astype(np.int64)
        return Statistics(self.documents, self._length, frequencies.tolist())

    def prospects(self, query: Query, rows: "Rows", statistics: Statistics) -> tuple[Floats, Floats]:
        """For each holder, a score that none of its documents exceeds, and a guess at how good its best ones are."""
        idfs = np.array(bm25.idfs([boost for _, boost in query.terms], statistics.frequencies, statistics.documents))
        average = bm25.average_length(statistics.length, statistics.documents)
        weights = idfs.take(rows.terms) * bm25.ceilings(rows.costs, average)
        prefixes = len(query.prefixes) * bm25.prefix_idf(statistics.documents)
        bounds = np.bincount(rows.holders, weights, len(self.holders)) + prefixes
        promise = np.bincount(rows.holders, weights * np.log1p(rows.frequencies), len(self.holders))
        return bounds, promise.astype(float)


@dataclass
class Rows:
    """What the summaries say of some terms: in each row, a holder's place and the term's place among those asked."""

    holders: Ints
    terms: Ints
    frequencies: Ints
    costs: Floats


def terms_of(query: Query) -> Ints:
    return np.array([term for term, _ in query.terms], np.int64)
