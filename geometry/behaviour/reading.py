"""The oriented, lifted trace: how closely a document was read.

A visit is a row: display time, scroll depth and scroll turns, which are traced, and then the deliberate actions.
NaN stands for a feature that was not measured.
"""

import math
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats

TRACED = 3
CLIP = 3.0
PRIOR_VISITS = 10

# A typical visit lasts 20 s, reaches two thirds down and turns 8 times.
_PRIOR_MEAN = np.log1p([20, 0.65, 8])
_PRIOR_SPREAD = np.array([1.1, 0.15, 1.1])
_PRIOR_COVARIANCE = 0.5 + 0.5 * np.eye(TRACED)
_RELIABILITY = np.array([1.0, 0.8, 0.7])
_CEILINGS = np.array([np.inf, 1.0, np.inf])
_COARSENESS = 5

# Select, copy, print, download, bookmark, return, and open in another application.
_ACTION_WORTH = np.array([0.05, 0.2, 0.2, 0.15, 0.3, 0.1, 0.15])
_MAX_BONUS = 0.5
_READ_ELSEWHERE = [2, 3, 6]


class Habits(NamedTuple):
    """One person's usual visit and their spread around it, on a log scale."""

    mean: Floats
    spread: Floats

    @classmethod
    def of(cls, visits: Floats) -> "Habits":
        deviations = (_logs(visits) - _PRIOR_MEAN) / _PRIOR_SPREAD
        weight = np.isfinite(deviations).sum(axis=0) + PRIOR_VISITS
        mean = np.nansum(deviations, axis=0) / weight
        variance = (np.nansum((deviations - mean) ** 2, axis=0) + PRIOR_VISITS) / weight
        return cls(_PRIOR_MEAN + mean * _PRIOR_SPREAD, np.sqrt(variance) * _PRIOR_SPREAD)

    def standardise(self, visits: Floats) -> Floats:
        """Traced features in clipped standard deviations, and each action as done or not."""
        traced = np.clip((_logs(visits) - self.mean) / self.spread, -CLIP, CLIP)
        actions = np.minimum(visits[:, TRACED:], 1)
        # Little reading here says nothing about a document that was taken to paper or to another application.
        elsewhere = (actions[:, _READ_ELSEWHERE] > 0).any(axis=1, keepdims=True)
        return np.hstack([np.where(elsewhere & (traced < 0), np.nan, traced), actions])


def _logs(visits: Floats) -> Floats:
    return np.asarray(np.log1p(np.minimum(visits[:, :TRACED], _CEILINGS)))


def direction(states: Floats, weights: Floats) -> Floats:
    """The unit vector along which close reading lies, from standardised visits and the prior."""
    traced = _known(states[:, :TRACED])
    scatter = (traced.T * weights) @ traced + PRIOR_VISITS * _PRIOR_COVARIANCE
    return oriented(scatter * np.outer(_RELIABILITY, _RELIABILITY))


def oriented(scatter: Floats) -> Floats:
    """The eigenvector that explains most of the first feature, turned so that more of that feature is better."""
    values, vectors = np.linalg.eigh(scatter)
    best: Floats = vectors[:, np.argmax(values * vectors[0] ** 2)]
    return best if best[0] > 0 else -best


def trace(states: Floats, model: Floats) -> Floats:
    """tr(ρP) for ρ along (c, z) and P on the span of (1, model): a half for a usual visit, and 1 for the closest."""
    traced = _known(states[:, : len(model)])
    c = CLIP * math.sqrt(len(model))
    traces: Floats = (c + traced @ model) ** 2 / (2 * (c * c + (traced * traced).sum(axis=1)))
    return traces


def bonus(states: Floats) -> Floats:
    """What deliberate actions add. It stays outside the trace, so that it is never negative."""
    return np.asarray(np.minimum(_known(states[:, TRACED:]) @ _ACTION_WORTH, _MAX_BONUS))


def _known(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0.0, values)


PRIOR_DIRECTION = direction(np.empty((0, TRACED)), np.empty(0))


def coarse(model: Floats) -> list[int]:
    """A model rounded so far that many people share it."""
    return [round(loading * _COARSENESS) for loading in model.tolist()]


def from_coarse(steps: list[int]) -> Floats:
    """Anything that `coarse` cannot have made gives the prior."""
    if len(steps) != TRACED or steps[0] <= 0 or max(map(abs, steps)) > _COARSENESS:
        return PRIOR_DIRECTION
    return np.array([step / math.hypot(*steps) for step in steps])
