"""Finds a segment's best documents by MaxScore: a term that cannot bring in a new one only adds to those found."""

import threading
from itertools import accumulate

import numpy as np

from geometry import bm25
from geometry.arrays import Floats, Ints, Mask, distinct
from protocol.search import Query, Statistics
from storage.index.postings import Postings
from storage.index.segment import Segment


class Weighting:
    """A query under some statistics. Every node sums its terms in this one order, so scores agree to the last bit.

    A score is the sum, in single precision, of each idf times `bm25.shares`: first the prefixes, then the `terms`.
    """

    def __init__(self, query: Query, statistics: Statistics) -> None:
        idfs = bm25.idfs([boost for _, boost in query.terms], statistics.frequencies, statistics.documents)
        self.terms = sorted(zip(idfs, [term for term, _ in query.terms], strict=True), reverse=True)
        self.prefixes = [(bm25.prefix_idf(statistics.documents), prefix) for prefix in query.prefixes]
        self.average = bm25.average_length(statistics.length, statistics.documents)


class _Scratch(threading.local):
    """Zeros to add scores into. Fresh memory for each query would cost more than the query."""

    sums = np.zeros(0, np.float32)


_scratch = _Scratch()
_NOBODY: Ints = np.empty(0, np.intp)


def best(
    segment: Segment, weighting: Weighting, allowed: Mask | None, depth: int, floor: float
) -> tuple[Ints, Floats, float]:
    """Every allowed document that reaches the floor, its score, and the floor, raised towards the `depth`-th score.

    A few below the new floor may come too.
    """
    lists = _lists(segment, weighting)
    reach = [*accumulate([idf * postings.ceiling for idf, postings in reversed(lists)])][::-1]
    if not lists or reach[0] + (slack := reach[0] * bm25.ROUNDING) < floor:
        return _NOBODY, np.empty(0, np.float32), floor

    sums = _scratch.sums if len(_scratch.sums) >= len(segment.table) else np.zeros(len(segment.table), np.float32)
    _scratch.sums = _Scratch.sums  # Handed back only once it is clean again.
    documents: Ints
    touched: list[Ints] = []
    leading: list[Ints] = []
    for (idf, (holders, shares, _)), still in zip(lists, reach, strict=True):
        if (needed := floor - still - slack) > 0:
            earned = sums.take(holders)
            kept = (earned >= needed).nonzero()[0]
            documents, scores = holders.take(kept).astype(np.intp), shares.take(kept) * idf + earned.take(kept)
        else:
            if allowed is not None:
                kept = allowed.take(holders).nonzero()[0]
                holders, shares = holders.take(kept), shares.take(kept)
            documents, scores = holders.astype(np.intp), shares * idf
            if touched:
                scores += sums.take(documents)
            touched.append(documents)
        sums[documents] = scores
        if floor:
            ahead = (scores >= floor).nonzero()[0]
            documents, scores = documents.take(ahead), scores.take(ahead)
        if len(scores) >= depth:
            floor = np.partition(scores, -depth).item(-depth)
            documents = documents.take((scores >= floor).nonzero()[0])
        if len(documents):
            leading.append(documents)

    documents = distinct(np.concatenate(leading)) if len(leading) > 1 else leading[0] if leading else _NOBODY
    scores = sums.take(documents)
    for cleared in touched:
        sums[cleared] = 0
    _scratch.sums = sums
    return documents, scores, floor


def _lists(segment: Segment, weighting: Weighting) -> list[tuple[float, Postings]]:
    average = weighting.average
    lists = [(idf, segment.prefix_postings(prefix, average)) for idf, prefix in weighting.prefixes]
    lists += [(idf, segment.postings(term, average)) for idf, term in weighting.terms]
    return [(idf, postings) for idf, postings in lists if postings]
