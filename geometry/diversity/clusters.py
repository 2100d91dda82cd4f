"""Groups of documents that are more alike than chance would make them."""

import numpy as np

from geometry.arrays import Floats, Ints

RESOLUTION = 1.25
"""How far above chance likeness must be. At 1, plain modularity, small subjects are swallowed by large ones."""
ALIKE = 0.25
"""A cosine that is never put down to chance, even in a list whose documents are all this alike."""
LOOSE = 1 / 3
"""A document belongs nowhere if its tie to its group is below this share of the average, and below `ALIKE`."""
SWEEPS = 10


def clusters(similarity: Floats) -> list[Ints]:
    """Groups of two or more rows, largest first, found by raising modularity. Some rows may be in none."""
    links = similarity - np.diag(similarity.diagonal())
    degrees = links.sum(axis=1)
    if not degrees.any():
        return []
    excess = links - np.minimum(RESOLUTION * np.outer(degrees, degrees) / degrees.sum(), ALIKE)
    np.fill_diagonal(excess, 0)
    labels = _settle(excess, _merge(excess))
    ties = (links * (labels[:, None] == labels)).sum(axis=1)
    tied = ties > min(LOOSE * ties.mean(), ALIKE)
    groups = [np.flatnonzero((labels == label) & tied) for label in np.unique(labels)]
    return sorted((group for group in groups if len(group) > 1), key=lambda group: (-len(group), group[0]))


def _merge(excess: Floats) -> Ints:
    """Average-link clustering, for as long as some two groups have a positive average."""
    size = len(excess)
    average, labels, sizes = excess.copy(), np.arange(size), np.ones(size)
    np.fill_diagonal(average, -np.inf)
    while True:
        kept, gone = divmod(int(average.argmax()), size)
        if average[kept, gone] <= 0:
            return labels
        total = sizes[kept] * average[kept] + sizes[gone] * average[gone]
        sizes[kept] += sizes[gone]
        average[kept] = average[:, kept] = total / sizes[kept]
        average[gone] = average[:, gone] = -np.inf
        labels[labels == gone] = kept


def _settle(excess: Floats, labels: Ints) -> Ints:
    """Moves each row to the group that it adds most to, which undoes early merges that turned out wrong."""
    for _ in range(SWEEPS):
        before = labels.copy()
        for row, links in enumerate(excess):
            gains = np.bincount(labels, links)
            if gains.max() > max(gains[labels[row]], 0):
                labels[row] = gains.argmax()
        if (labels == before).all():
            break
    return labels
