"""What is known of a set of documents without the documents: enough for statistics and for bounds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from geometry.arrays import Floats, Ints, Mask, locate, run_starts
from geometry.bm25 import KNOTS


@dataclass(frozen=True, eq=False)
class Summary:
    """For each term, in order: how many documents hold it, and its lowest costs (see `geometry.bm25`)."""

    documents: int = 0
    length: int = 0
    terms: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    frequencies: Ints = field(default_factory=lambda: np.empty(0, np.uint32))
    costs: Floats = field(default_factory=lambda: np.empty((0, KNOTS), np.float16))

    def frequencies_of(self, terms: Ints) -> Ints:
        places, found = locate(self.terms, terms)
        return self.frequencies.take(places, mode="clip") * found if len(self.terms) else found.astype(np.uint32)

    def only(self, rows: Mask | Ints | slice) -> "Summary":
        return Summary(self.documents, self.length, self.terms[rows], self.frequencies[rows], self.costs[rows])


def stack(summaries: Sequence[Summary]) -> tuple[Summary, Ints]:
    """Every row of every summary in term order, repeats included, and which summary each row is from."""
    parts = [*summaries, Summary()]
    terms = np.concatenate([part.terms for part in parts])
    order = terms.argsort(kind="stable")
    stacked = Summary(
        sum(part.documents for part in parts),
        sum(part.length for part in parts),
        terms[order],
        np.concatenate([part.frequencies for part in parts])[order],
        np.concatenate([part.costs for part in parts]).take(order, axis=0),
    )
    return stacked, np.repeat(np.arange(len(parts), dtype=np.int32), [len(part.terms) for part in parts])[order]


def combine(summaries: Sequence[Summary]) -> Summary:
    """The summary of several disjoint sets of documents."""
    stacked, _ = stack(summaries)
    stacked = stacked.only(stacked.frequencies > 0)
    starts = run_starts(stacked.terms)
    frequencies = np.add.reduceat(stacked.frequencies, starts).astype(np.uint32)
    # Positive floats order as their bits do, and numpy compares integers far faster than half floats.
    costs = np.minimum.reduceat(stacked.costs.view(np.uint16), starts).view(np.float16)
    return Summary(stacked.documents, stacked.length, stacked.terms[starts], frequencies, costs)


def difference(old: Summary, new: Summary) -> Summary:
    """The rows that turn `old` into `new`. A term that is gone has frequency 0."""
    places, same = locate(old.terms, new.terms)
    both = places[same]
    same[same] = (old.frequencies[both] == new.frequencies[same]) & (
        old.costs[both].view(np.uint16) == new.costs[same].view(np.uint16)
    ).all(axis=1)
    gone = np.delete(old.terms, both)
    removals = Summary(0, 0, gone, np.zeros(len(gone), np.uint32), np.zeros((len(gone), KNOTS), np.float16))
    return stack([new.only(~same), removals])[0]


def patched(old: Summary, changes: Summary) -> Summary:
    untouched = old.only(~locate(changes.terms, old.terms)[1])
    kept = Summary(0, 0, untouched.terms, untouched.frequencies, untouched.costs)
    return stack([kept, changes.only(changes.frequencies > 0)])[0]
