"""Lays the skeleton out in n dimensions.

All layers are laid out at once, so they are aligned: the same query and document lie at the same spot at every step.
"""

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold.distance import Vectors
from geometry.manifold.skeleton import Skeleton

_ROUNDS = 200
_STRANGERS = 4
_SMOOTHING = 12
_GRAVITY = 0.04
"""The pull towards the middle. More of it leaves less sea between subjects."""


def embed(points: Vectors, skeleton: Skeleton, dimensions: int) -> Floats:
    """A position in the unit cube for each point. Bones pull their ends together, and random strangers push."""
    random = np.random.default_rng(0)
    count = points.count
    these, those = skeleton.these, skeleton.those
    grip = skeleton.cosines.astype(np.float32)
    load = np.bincount(these, grip, count) + np.bincount(those, grip, count) + 0.1

    def pull(axes: Floats, *, fading: bool) -> Floats:
        gaps = axes.take(those, axis=1) - axes.take(these, axis=1)
        gaps *= grip / (1 + np.sqrt((gaps**2).sum(axis=0))) if fading else grip
        return np.array([np.bincount(these, gap, count) - np.bincount(those, gap, count) for gap in gaps]) / load

    # Random directions in term space, smoothed over the skeleton, start each subject off in one piece.
    axes = np.array([points.dot(random.standard_normal(points.width)) for _ in range(dimensions)], np.float32)
    for _ in range(_SMOOTHING):
        axes += 0.8 * pull(axes, fading=False)
    axes *= 2 / (axes.std(axis=1, keepdims=True) + 1e-9)
    axes += random.normal(0, 0.01, axes.shape)

    for pace in np.linspace(1, 0.02, _ROUNDS):
        move = pull(axes, fading=True) - _GRAVITY * axes
        for _ in range(_STRANGERS):
            gaps = axes - axes.take(random.integers(count, size=count), axis=1)
            move += gaps / (_STRANGERS * (0.05 + (gaps**2).sum(axis=0)))
        axes += pace * move
    low, high = axes.min(axis=1), axes.max(axis=1)
    return np.asarray(0.5 + (axes.T - (low + high) / 2) / np.maximum(high - low, 1e-9), float)


def cells(positions: Floats) -> Ints:
    """The simplices of one layer, each as the indices of its n + 1 corners. A layer that is flat has none."""
    from scipy.spatial import Delaunay, QhullError

    corners = positions.shape[1] + 1
    distinct, firsts = np.unique(positions, axis=0, return_index=True)
    try:
        return np.asarray(firsts[Delaunay(distinct).simplices])
    except (QhullError, ValueError):
        return np.empty((0, corners), int)


def spaced(positions: Floats, apart: float, most: int) -> list[int]:
    """The first positions that keep their distance from all those chosen before them."""
    chosen: list[int] = []
    free = np.arange(len(positions))
    while len(free) and len(chosen) < most:
        chosen.append(int(free[0]))
        free = free[np.linalg.norm(positions[free] - positions[free[0]], axis=1) > apart]
    return chosen
