"""Finds a segment's best documents by MaxScore: once the remaining terms cannot bring in a new one, only probe them."""

import threading
from itertools import accumulate

import numpy as np

from geometry import bm25
from geometry.arrays import Floats, Ints, Mask, run_starts
from protocol.search import Query, Statistics
from storage.index.postings import Postings
from storage.index.segment import Segment

# Sums of bounds round differently from sums of weights; this keeps a tie from being pruned.
SLACK = 1e-9


class Weighting:
    """A query under some statistics. Every node sums its terms in this one order, so scores agree to the last bit.

    A score is the sum, in double precision, of each idf times `bm25.shares`: first the prefixes, then the `terms`.
    """

    def __init__(self, query: Query, statistics: Statistics) -> None:
        idfs = bm25.idfs([boost for _, boost in query.terms], statistics.frequencies, statistics.documents)
        self.terms = sorted(zip(idfs, [term for term, _ in query.terms], strict=True), reverse=True)
        self.prefixes = [(bm25.prefix_idf(statistics.documents), prefix) for prefix in query.prefixes]
        self.average = bm25.average_length(statistics.length, statistics.documents)


class _Scratch(threading.local):
    """Zeros to add scores into. Fresh memory for each query would cost more than the query."""

    sums = np.zeros(0)


_scratch = _Scratch()


def best(
    segment: Segment, weighting: Weighting, allowed: Mask | None, depth: int, floor: float
) -> tuple[Ints, Floats, float]:
    """Every allowed document that reaches the floor, its score, and the floor, raised to the `depth`-th score."""
    lists = _lists(segment, weighting)
    reach = [*accumulate([idf * postings.ceiling for idf, postings in reversed(lists)], initial=SLACK)][::-1]
    if not lists or reach[0] < floor:
        return np.empty(0, np.intp), np.empty(0), floor

    sums = _scratch.sums if len(_scratch.sums) >= len(segment.table) else np.zeros(len(segment.table))
    _scratch.sums = _Scratch.sums  # Handed back only once it is clean again.
    seen: list[Ints] = []
    for (idf, (holders, shares, _)), still in zip(lists, reach, strict=False):
        if still < floor:
            break
        documents, scores = holders.astype(np.intp), shares.astype(np.float64)
        if allowed is not None:
            kept = allowed.take(documents).nonzero()[0]
            documents, scores = documents.take(kept), scores.take(kept)
        scores *= idf
        if seen:
            scores += sums.take(documents)
        sums[documents] = scores
        seen.append(documents)
        floor = _raised(floor, scores, depth)

    touched = np.concatenate(seen) if len(seen) > 1 else seen[0]
    documents = touched.compress(sums.take(touched) >= floor - reach[len(seen)])
    if len(seen) > 1:
        documents.sort()
        documents = documents.take(run_starts(documents))
    scores = sums.take(documents)
    sums[touched] = 0
    _scratch.sums = sums

    documents = documents.astype(np.uint32)
    for (idf, (holders, shares, _)), after in zip(lists[len(seen) :], reach[len(seen) + 1 :], strict=True):
        places = holders.searchsorted(documents)
        found = (holders.take(places, mode="clip") == documents).nonzero()[0]
        scores[found] += shares.take(places.take(found)).astype(np.float64) * idf
        if after > SLACK:
            floor = _raised(floor, scores, depth)
            kept = (scores >= floor - after).nonzero()[0]
            documents, scores = documents.take(kept), scores.take(kept)
    floor = _raised(floor, scores, depth)
    kept = (scores >= floor).nonzero()[0]
    return documents.take(kept), scores.take(kept), floor


def _raised(floor: float, scores: Floats, depth: int) -> float:
    if len(scores) < depth or len(above := scores.compress(scores > floor)) < depth:
        return floor
    above.partition(len(above) - depth)
    return float(above[-depth])


def _lists(segment: Segment, weighting: Weighting) -> list[tuple[float, Postings]]:
    average = weighting.average
    lists = [(idf, segment.prefix_postings(prefix, average)) for idf, prefix in weighting.prefixes]
    lists += [(idf, segment.postings(term, average)) for idf, term in weighting.terms]
    return [(idf, postings) for idf, postings in lists if postings]
