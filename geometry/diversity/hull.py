"""Exemplars: the points that stick out in some two-dimensional projection."""

from collections.abc import Iterator

import numpy as np

from geometry.arrays import Floats, Ints


def heaviest_tails_first(points: Floats) -> Ints:
    """The axes, by how many standard deviations their farthest point lies from the mean.

    A cluster of two in a thousand hardly moves an axis's kurtosis, but it does move its extreme.
    """
    deviations = points - points.mean(axis=0)
    reach = np.abs(deviations).max(axis=0) / np.maximum(deviations.std(axis=0), 1e-12)
    return np.argsort(-reach, kind="stable")


def exemplars(points: Floats, axes: Ints) -> Iterator[int]:
    """The corners of the convex hull on each successive pair of `axes`, outermost first, each point once."""
    met: set[int] = set()
    for start in range(0, len(axes), 2):
        plane = points[:, axes[start : start + 2]]
        plane = plane - plane.mean(axis=0)
        corners = _corners(plane)
        for corner in corners[np.argsort(-np.linalg.norm(plane[corners], axis=1), kind="stable")].tolist():
            if corner not in met:
                met.add(corner)
                yield corner


def _corners(plane: Floats) -> Ints:
    from scipy.spatial import ConvexHull, QhullError

    try:
        return np.asarray(ConvexHull(plane).vertices)
    except (QhullError, ValueError):
        # The points lie on one line, whose hull is its two ends.
        line = plane[:, np.ptp(plane, axis=0).argmax()]
        return np.unique([line.argmin(), line.argmax()])
