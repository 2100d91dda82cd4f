"""Documents as states in the space of their terms, and the terms that would lead to more like some of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats, Ints, Mask
from geometry.vectors import postings

_LOGS = np.log1p(np.arange(256))


class TermSpace(NamedTuple):
    """A unit row for each document. The first columns are the `terms` that several documents hold.

    Most terms are in one document only. One further column for each document stands for all of those, which keeps
    every inner product and makes the matrix a third as wide.
    """

    states: Floats
    terms: Ints

    @classmethod
    def of(cls, vectors: Sequence[bytes], weigh: Callable[[Ints], Floats] | None = None) -> "TermSpace":
        """tf-idf with the idf of these very documents, so that what they all hold, the query, counts for little."""
        size = len(vectors)
        rows, entries = postings(vectors)
        terms, columns, holders = np.unique(entries["term"], return_inverse=True, return_counts=True)
        rarity = np.log((size + 1) / (np.minimum(holders, size) + 0.5)) * (weigh(terms) if weigh else 1)
        values = _LOGS.take(entries["count"]) * rarity.take(columns)
        values /= np.sqrt(np.bincount(rows, values**2, size) + 1e-12).take(rows)

        common = holders > 1
        shared, width = common.take(columns), np.count_nonzero(common)
        states = np.zeros((size, width + size), np.float32)
        # The terms of one document only all land on its own column, which is then set to their joint length.
        states[rows, np.where(shared, np.cumsum(common).take(columns) - 1, width + rows)] = values
        np.fill_diagonal(states[:, width:], np.sqrt(np.bincount(rows, values**2 * ~shared, size)))
        return cls(states, terms[common])


def telling_terms(read: Floats, weights: Floats, unseen: Floats, promise: Floats, allowed: Mask, limit: int) -> Ints:
    """The columns to expand a query with, best first. Rows are documents, each with its weight or its promise.

    A term must weigh much in what was read and also lead to promising documents that were not. Each choice uses up
    part of the promise of those that it leads to, so the next one leads elsewhere.
    """
    worth = (weights @ read) * allowed
    chosen: list[int] = []
    while len(chosen) < limit and (merits := worth * np.sqrt(promise @ unseen)).max(initial=0) > 0:
        chosen.append(column := int(merits.argmax()))
        worth[column] = 0
        promise = np.where(unseen[:, column] > 0, promise / 2, promise)
    return np.array(chosen, np.intp)
