"""Ways to choose what to show next.

A method takes the cosines of some documents, the `relevance` of the first few, and how many of those few to
choose. The documents after them have been seen already, and there is at least one. It returns its choices in order.
"""

from collections.abc import Callable

import numpy as np

from geometry.arrays import Floats
from geometry.diversity.hull import exemplars, heaviest_tails_first
from geometry.diversity.similarity import centred, in_context, normalised

Method = Callable[[Floats, Floats, int], list[int]]

LATENT_AXES = 12


def relevance_by_rank(size: int) -> Floats:
    """1 for the first place and a half for the 76th: a rare meaning is often far down the list."""
    return np.asarray((1 + np.arange(size) / 5) ** -0.25)


def density(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """Takes the document that the searcher's state ρ most expects, then projects it out of ρ.

    ρ starts as an even mixture Σ|k⟩⟨k| of the documents and stays a sum Σ|v⟩⟨v| of as many vectors. Only their
    inner products with the documents are kept, so nothing here grows with the vocabulary.
    """
    overlap = in_context(similarity)
    state = overlap.copy()

    def expectation_after(seen: int) -> Floats:
        # ρ becomes (I − |m⟩⟨m|) ρ (I − |m⟩⟨m|) when each |v⟩ becomes |v⟩ − |m⟩⟨m|v⟩.
        state[:] -= np.outer(overlap[seen], state[seen])
        unseen = state[: len(relevance)]
        return np.asarray(relevance * np.einsum("dv,dv->d", unseen, unseen))

    return _greedy(expectation_after, range(len(relevance), len(similarity)), count)


def mmr(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """Maximal marginal relevance: relevance, less the likeness to the nearest document seen."""
    nearest = np.zeros(len(relevance))

    def margin_after(seen: int) -> Floats:
        np.maximum(nearest, similarity[seen, : len(relevance)], out=nearest)
        return relevance - nearest

    return _greedy(margin_after, range(len(relevance), len(similarity)), count)


def remote(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """The document nearest the centroid, then each time the one most remote from all that were seen."""
    overlap = in_context(similarity)[:, : len(relevance)]
    central = int(overlap.sum(axis=0).argmax())
    nearest = np.zeros(len(relevance))

    def distance_after(seen: int) -> Floats:
        np.maximum(nearest, overlap[seen], out=nearest)
        return np.asarray(relevance * (1 - nearest))

    return _greedy(distance_after, range(len(relevance), len(similarity)), count, first=central)


def portfolio(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """Grows the set whose centred, normalised vectors correlate least: relevance is return, and correlation risk."""
    correlation = normalised(centred(in_context(similarity)))
    risk = np.zeros(len(relevance))

    def worth_after(seen: int) -> Floats:
        risk[:] += correlation[seen, : len(relevance)]
        return relevance - risk

    return _greedy(worth_after, range(len(relevance), len(similarity)), count)


def anticluster(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """Clusters with likeness as the distance, so unlike documents join first, and follows the cluster of the seen."""
    from scipy.cluster.hierarchy import cophenet, linkage
    from scipy.spatial.distance import squareform

    size = len(relevance)
    overlap = in_context(similarity)
    # All that was seen is one point, the last.
    likeness = overlap[: size + 1, : size + 1].copy()
    likeness[:size, size] = overlap[:size, size:].max(axis=1)
    worth = np.append(relevance, 1)
    tree = linkage(squareform(likeness + 1 - np.outer(worth, worth), checks=False), "complete")
    joins = squareform(cophenet(tree))[size, :size]
    return sorted(range(size), key=joins.__getitem__)[:count]


def hull(similarity: Floats, relevance: Floats, count: int) -> list[int]:
    """Chooses only among the corners of the documents' projections on pairs of their principal axes."""
    overlap = in_context(similarity)
    size = len(relevance)
    points = np.linalg.eigh(centred(overlap[:size, :size]))[1][:, -LATENT_AXES:]
    corners = sorted(exemplars(points, heaviest_tails_first(points)))
    rows = [*corners, *range(size, len(similarity))]
    return [corners[i] for i in mmr(overlap[np.ix_(rows, rows)], relevance[corners], min(count, len(corners)))]


def _greedy(gains_after: Callable[[int], Floats], seen: range, count: int, first: int | None = None) -> list[int]:
    """`gains_after(d)` takes note that d was seen, and says what each document would now add."""
    for document in seen[:-1]:
        gains_after(document)
    chosen: list[int] = []
    while len(chosen) < count:
        # Rounding lets rank, not the arithmetic's noise, decide between documents that add nothing.
        gains = gains_after(chosen[-1] if chosen else seen[-1]).round(5)
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()) if chosen or first is None else first)
    return chosen
