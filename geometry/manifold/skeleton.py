"""Joins each point to its nearest neighbours, at a cost that grows with the points and not with their pairs."""

from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats, Ints, run_starts
from geometry.manifold.distance import Vectors
from geometry.manifold.streams import layers

NEIGHBOURS = 8
_LEADING_TERMS = 5
_LEAST_PAIRS = 300_000


class Skeleton(NamedTuple):
    """Each bone joins two points, and knows their cosine."""

    these: Ints
    those: Ints
    cosines: Floats


def build(points: Vectors, origins: Ints, arrivals: Ints) -> Skeleton:
    """Bones between nearest neighbours, whatever their stream, and along the streams from `origins` to `arrivals`."""
    near = nearest(points)
    these, those = _distinct(np.r_[near.these, origins], np.r_[near.those, arrivals], points.count)
    return Skeleton(these, those, points.cosines(these, those))


def nearest(points: Vectors) -> Skeleton:
    """Approximate nearest neighbours: a point is compared with a few of those that share one of its leading terms."""
    shared = np.bincount(points.columns, minlength=points.width) > 1
    leading = points.unit(np.where(shared, 1.0, 1e-6)).heaviest(_LEADING_TERMS)
    # Within a term, points are ordered along a random direction, which tends to put similar ones side by side.
    along = points.dot(np.random.default_rng(0).standard_normal(points.width))
    order = np.lexsort((along[leading.rows], leading.columns))
    rows, terms = leading.rows[order], leading.columns[order]
    spans = range(1, int(np.clip(_LEAST_PAIRS // max(len(rows), 1), 3, 64)) + 1)
    starts = [np.flatnonzero(terms[span:] == terms[:-span]) for span in spans]
    ends = [start + span for start, span in zip(starts, spans, strict=True)]
    these, those = _distinct(rows[np.concatenate(starts)], rows[np.concatenate(ends)], points.count)

    cosines = np.tile(points.cosines(these, those), 2)
    these, those = np.r_[these, those], np.r_[those, these]
    order = np.argsort(these * 2.0 - cosines, kind="stable")
    best = order[layers(these[order]) < NEIGHBOURS]
    return Skeleton(these[best], those[best], cosines[best])


def _distinct(these: Ints, those: Ints, count: int) -> tuple[Ints, Ints]:
    keys = np.sort((np.minimum(these, those).astype(np.int64) * count + np.maximum(these, those))[these != those])
    keys = keys[run_starts(keys)]
    return keys // count, keys % count
