"""Refits the distance, by a weight for each term, so that people's jumps get shorter while the scale stays fixed."""

from collections.abc import Callable

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold.distance import Vectors, distance, random_pairs

MOST_WEIGHT = 4.0
_RESTRAINT = 0.25
"""What it costs, in squared jumps, to move one term's weight by a factor of e."""
_MOST_JUMPS = 20_000
_SEARCH = {"maxiter": 20, "maxcor": 4}

Loss = Callable[[Floats], tuple[float, Floats]]


def refit(clicks: Vectors, origins: Ints) -> Floats:
    """A weight for each column, fitted to the jumps from each click in `origins` to the next."""
    from scipy.optimize import Bounds, minimize

    if not len(origins):
        return np.ones(clicks.width)
    origins = origins[:: 1 + len(origins) // _MOST_JUMPS]
    clicks = clicks.take(np.r_[origins, origins + 1])
    used, columns = np.unique(clicks.columns, return_inverse=True)
    loss = objective(Vectors(clicks.count, len(used), clicks.rows, columns, clicks.values))
    bounds = Bounds(-np.log(MOST_WEIGHT), np.log(MOST_WEIGHT))
    fitted = minimize(loss, np.zeros(len(used)), jac=True, method="L-BFGS-B", bounds=bounds, options=_SEARCH)
    weights = np.ones(clicks.width)
    weights[used] = np.exp(fitted.x)
    return weights


def objective(ends: Vectors) -> Loss:
    """The squared jumps, in units of the scale, by log weight. `ends` holds all the origins, then all the arrivals."""
    count = ends.count // 2
    jumps = _mean_square(ends, np.arange(count), np.arange(count) + count)
    scale = _mean_square(ends, *random_pairs(np.arange(ends.count)))

    def loss(logs: Floats) -> tuple[float, Floats]:
        (top, top_gradient), (bottom, bottom_gradient) = jumps(logs), scale(logs)
        bottom = max(bottom, 1e-4)
        gradient = (top_gradient - top / bottom * bottom_gradient) / bottom
        return count * top / bottom + _RESTRAINT * float(logs @ logs), count * gradient + 2 * _RESTRAINT * logs

    return loss


def _mean_square(clicks: Vectors, these: Ints, those: Ints) -> Loss:
    """The mean squared distance within these pairs, and its gradient."""
    products = clicks.overlap(these, those)
    squares = Vectors(clicks.count, clicks.width, clicks.rows, clicks.columns, clicks.values**2)

    def spread_back(vectors: Vectors, by_row: Floats) -> Floats:
        return np.bincount(vectors.columns, vectors.values * by_row[vectors.rows], vectors.width).astype(float)

    def loss(logs: Floats) -> tuple[float, Floats]:
        gains = np.exp(2 * logs)
        norms = squares.dot(gains) + 1e-12
        lengths = np.sqrt(norms[these] * norms[those])
        cosines = products.dot(gains) / lengths
        arcs = distance(cosines)
        by_cosine = -8 / np.pi**2 / np.sinc(arcs / 2) / len(these)
        through_norms = np.bincount(np.r_[these, those], np.tile(by_cosine * cosines / 2, 2), clicks.count) / norms
        by_gain = spread_back(products, by_cosine / lengths) - spread_back(squares, through_norms)
        return float(np.mean(arcs**2)), 2 * gains * by_gain

    return loss
