"""Finds a segment's best documents by MaxScore: once the remaining terms cannot bring in a new one, only probe them."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from geometry import bm25
from geometry.arrays import Floats, Ints, Mask, locate, run_starts
from protocol.search import Query, Statistics
from storage.index.segment import Segment

# Sums of bounds round differently from sums of weights; this keeps a tie from being pruned.
SLACK = 1e-9


class Weighting:
    """A query under some statistics. Every node sums its terms in this one order, so scores agree to the last bit."""

    def __init__(self, query: Query, statistics: Statistics) -> None:
        idfs = bm25.idfs([boost for _, boost in query.terms], statistics.frequencies, statistics.documents)
        weighted = sorted(zip(idfs, [term for term, _ in query.terms], strict=True), reverse=True)
        self.idfs = [idf for idf, _ in weighted]
        self.terms = np.array([term for _, term in weighted], np.int64)
        self.prefixes = query.prefixes
        self.prefix_idf = bm25.prefix_idf(statistics.documents)
        self.average = bm25.average_length(statistics.length, statistics.documents)


class _List(NamedTuple):
    idf: float
    bound: float
    load: Callable[[], tuple[Ints, Ints]]


class _Scratch(threading.local):
    """Zeros to add scores into. Fresh memory for each query would cost more than the query."""

    sums = np.zeros(0)


_scratch = _Scratch()


def best(
    segment: Segment, weighting: Weighting, allowed: Mask | None, depth: int, floor: float
) -> tuple[Ints, Floats, float]:
    """Every allowed document that reaches the floor, its score, and the floor, raised to the `depth`-th score."""
    lists = _lists(segment, weighting)
    reach = [*accumulate([item.bound for item in reversed(lists)], initial=SLACK)][::-1]
    if not lists or reach[0] < floor:
        return np.empty(0, np.intp), np.empty(0), floor

    def weigh(idf: float, documents: Ints, counts: Ints) -> Floats:
        return bm25.weights(idf, counts, bm25.damping(segment.lengths.take(documents), weighting.average))

    sums = _scratch.sums if len(_scratch.sums) >= len(segment.rows) else np.zeros(len(segment.rows))
    _scratch.sums = np.zeros(0)  # Handed back only once it is clean again.
    seen: list[Ints] = []
    for item, still in zip(lists, reach, strict=False):
        if still < floor:
            break
        documents, counts = item.load()
        if allowed is not None:
            kept = allowed.take(documents)
            documents, counts = documents[kept], counts[kept]
        partial_scores = weigh(item.idf, documents, counts)
        if seen:
            partial_scores += sums.take(documents)
        sums[documents] = partial_scores
        seen.append(documents)
        floor = _raised(floor, partial_scores, depth)

    touched = np.concatenate(seen)
    documents = touched[sums.take(touched) >= floor - reach[len(seen)]]
    documents.sort()
    documents = documents[run_starts(documents)]
    scores = sums.take(documents)
    sums[touched] = 0
    _scratch.sums = sums

    for item, after in zip(lists[len(seen) :], reach[len(seen) + 1 :], strict=True):
        if not len(documents):
            break
        holders, counts = item.load()
        places, found = locate(holders, documents)
        scores += weigh(item.idf, documents, counts.take(places, mode="clip") * found)
        floor = _raised(floor, scores, depth)
        kept = scores >= floor - after
        documents, scores = documents[kept], scores[kept]
    floor = _raised(floor, scores, depth)
    kept = scores >= floor
    return documents[kept], scores[kept], floor


def _raised(floor: float, scores: Floats, depth: int) -> float:
    above = scores[scores > floor]
    if len(above) < depth:
        return floor
    above.partition(len(above) - depth)
    return float(above[-depth])


def _lists(segment: Segment, weighting: Weighting) -> list[_List]:
    lists = []
    for prefix in weighting.prefixes:
        if entries := segment.vocabulary.starting(prefix):
            lists.append(_List(weighting.prefix_idf, weighting.prefix_idf, partial(_counted, segment, entries)))
    places, found = locate(segment.summary.terms, weighting.terms)
    if len(segment.summary.terms):
        ceilings = bm25.ceilings(segment.summary.costs.take(places, axis=0, mode="clip"), weighting.average)
        for idf, ceiling, place, held in zip(
            weighting.idfs, ceilings.tolist(), places.tolist(), found.tolist(), strict=True
        ):
            if held:
                lists.append(_List(idf, idf * ceiling, partial(segment.postings, place)))
    return lists


def _counted(segment: Segment, entries: range) -> tuple[Ints, Ints]:
    owners = segment.owners(segment.positions(entries))
    starts = run_starts(owners)
    return owners[starts], np.diff(starts, append=len(owners))
