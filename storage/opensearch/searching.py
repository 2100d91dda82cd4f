"""An exact search over a cluster's inexact scores: fetch its best, rescore them, and go on while more could count."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from geometry import bm25
from geometry.arrays import Ints, locate
from geometry.summary import Summary
from protocol.errors import Unreachable
from protocol.search import Ask, Candidate
from storage.index.scoring import Weighting
from storage.opensearch import queries
from storage.opensearch.queries import Clause

_LARGEST_PAGE = 10_000
_FIRST_HOLDERS = 2000
MOST_SECONDS = 20.0


@dataclass
class Searching:
    """`take` is given rows that the cluster found, and returns the best candidates of all that it was given so far."""

    ask: Ask
    send: Callable[[dict[str, Any]], dict[str, Any]]
    take: Callable[[Ints], list[Candidate]]
    required: list[Clause]
    excluded: list[Clause]
    best: list[Candidate]
    _began: float = field(default_factory=time.monotonic)

    @property
    def _last(self) -> Candidate | None:
        return self.best[-1] if len(self.best) == self.ask.depth else None

    @property
    def _floor(self) -> float:
        """Both the cluster's sums and ours are rounded."""
        return (self._last.score if self._last else self.ask.floor) * (1 - 2 * bm25.ROUNDING)

    def by_date(self) -> list[Candidate]:
        query = self.ask.query
        held = [queries.holding([term for term, _ in query.terms], query.prefixes)] if query.scored else []
        body = {"query": {"bool": {"filter": self.required + held, "must_not": self.excluded}}}
        for date, digest, _ in self._pages(body, [{"date": "desc"}, {"digest": "asc"}]):
            if self._last and (-date, digest) > (-self._last.date, self._last.digest):
                break
        return self.best

    def by_score(self, summary: Summary, expand: Callable[[str, int], Sequence[str] | None]) -> list[Candidate]:
        """First among the holders of the weightiest terms, and then of those that could still bring in a hit."""
        weighting, prefixes = Weighting(self.ask.query, self.ask.statistics), self.ask.query.prefixes
        average, lists = weighting.average, _bounded(weighting, summary)
        terms = [term for _, _, term, _ in lists]
        weights = [queries.term_weight(term, idf, average) for _, idf, term, _ in lists[: queries.MOST_SCORED_TERMS]]
        for idf, prefix in weighting.prefixes:
            words = expand(prefix, queries.MOST_EXPANSIONS // len(prefixes))
            weights.append(queries.prefix_weight(prefix, words, idf, average))
        # What a document can earn at most from the terms that follow the first i.
        reach = [*accumulate([bound for bound, *_ in reversed(lists)], initial=0.0)][::-1]
        unscored = reach[min(len(lists), queries.MOST_SCORED_TERMS)]

        def among(wanted: Clause, done: list[Clause]) -> None:
            clauses = {"should": weights, "filter": [wanted, *self.required], "must_not": self.excluded + done}
            body = {"query": {"bool": clauses}, "min_score": max(self._floor - unscored, 0)}
            for score, _ in self._pages(body, [{"_score": "desc"}]):
                if score + unscored < self._floor:
                    break

        holders = accumulate([frequency for *_, frequency in lists])
        first = min(sum(count < max(_FIRST_HOLDERS, 10 * self.ask.depth) for count in holders) + 1, len(terms))
        if prefixes or (terms and reach[0] >= self._floor):
            among(queries.holding(terms[:first], prefixes), [])
        if others := [term for term, most in zip(terms[first:], reach[first:], strict=False) if most >= self._floor]:
            among(queries.holding(others), [queries.holding(terms[:first], prefixes)])
        return self.best

    def _pages(self, body: Clause, order: list[Clause]) -> Iterator[list[Any]]:
        """Takes each page, and yields the sort values of its last hit, until there are no more.

        A document's values depend on no other document, so paging needs no snapshot of the index.
        """
        body = body | {"sort": [*order, {"row": "asc"}], "track_total_hits": False, "stored_fields": "_none_"}
        size = self.ask.depth + self.ask.depth // 4 + 10
        while hits := self.send(body | {"size": size})["hits"]["hits"]:
            self.best = self.take(np.array([hit["sort"][-1] for hit in hits], np.int64))
            if len(hits) < size:
                return
            yield hits[-1]["sort"]
            if time.monotonic() - self._began > MOST_SECONDS:
                raise Unreachable("too many of them match the query equally well; add a word")
            body["search_after"], size = hits[-1]["sort"], min(4 * size, _LARGEST_PAGE)


def _bounded(weighting: Weighting, summary: Summary) -> list[tuple[float, float, int, int]]:
    """For each term that the cluster holds, the weightiest first: its bound, its idf, itself and its frequency."""
    places, found = locate(summary.terms, np.array([term for _, term in weighting.terms], np.int64))
    held = [pair for pair, there in zip(weighting.terms, found, strict=True) if there]
    ceilings = bm25.ceilings(summary.costs[places[found]], weighting.average).tolist()
    rows = zip(held, ceilings, summary.frequencies[places[found]].tolist(), strict=True)
    return sorted([(idf * ceiling, idf, term, frequency) for (idf, term), ceiling, frequency in rows], reverse=True)
