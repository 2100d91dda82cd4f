"""BM25 weights, and bounds on them that hold at any average length.

A term that occurs `count` times in a document weighs idf / (1 + cost), where

    cost = K1 (1 - B) / count + K1 B length / (count × average length).

A term's lowest cost over a set of documents is a minimum of functions that are linear in 1 / average length, so it
is concave there. Its values at a few fixed knots therefore bound it from below everywhere, by interpolation.
"""

import math
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from geometry.arrays import Floats, Ints

K1 = 1.5
B = 0.75
ROUNDING = 2e-4
"""Scores are sums in single precision. Over the longest query, one may be off by this share."""

_SCALE = 128.0
_SHARES = (0.0, 0.2, 0.5, 0.8, 1.0)
KNOTS = len(_SHARES)


def idf(frequency: float, documents: int) -> float:
    return math.log(1 + (max(documents - frequency, 0) + 0.5) / (frequency + 0.5))


def idfs(boosts: Sequence[float], frequencies: Sequence[int], documents: int) -> list[float]:
    return [boost * idf(frequency, documents) for boost, frequency in zip(boosts, frequencies, strict=True)]


def prefix_idf(documents: int) -> float:
    """No summary counts the documents that hold a prefix, so every prefix weighs as a middling word."""
    return idf(math.sqrt(documents), documents)


def average_length(length: int, documents: int) -> float:
    return max(length / documents, 1.0) if documents else 1.0


def shares(counts: Ints, lengths: Floats, average: float) -> Floats:
    """The share of a term's idf that each document earns. Single precision, in and out, on every node."""
    counted = counts.astype(np.float32)
    return counted / (lengths * (K1 * B / average) + K1 * (1 - B) + counted)


def lowest_costs(counts: Ints, lengths: Ints, starts: Ints) -> Floats:
    """A row of knots for each run of postings. Rows of disjoint sets combine by their minimum."""
    flat = 1 / counts.astype(np.float32)
    steep = flat * lengths.astype(np.float32) / np.float32(_SCALE)
    knots = [np.minimum.reduceat((1 - share) * flat + share * steep, starts) for share in _SHARES]
    # Rounded down, so that half precision never tightens a bound.
    costs: Floats = np.nextafter(np.minimum(np.stack(knots, axis=1), 6e4).astype(np.float16), np.float16(0))
    return costs


@lru_cache(maxsize=8)
def _blend(average: float) -> Floats:
    flat, steep = K1 * (1 - B), K1 * B * _SCALE / average
    share = steep / (flat + steep)
    right = min(bisect_right(_SHARES, share), KNOTS - 1)
    along = (share - _SHARES[right - 1]) / (_SHARES[right] - _SHARES[right - 1])
    blend = np.zeros(KNOTS)
    blend[right - 1 : right + 1] = 1 - along, along
    return blend * (flat + steep)


def ceilings(costs: Floats, average: float) -> Floats:
    """For each row of knots, a share of the idf that no document's weight exceeds."""
    cost: Floats = costs.astype(float) @ _blend(average)
    return (1 + ROUNDING) / (1 + cost)
