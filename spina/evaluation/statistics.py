"""How far a measured figure can be trusted. Every draw is seeded, so a table comes out the same each time."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats

DRAWS = 2000

Values = Sequence[float] | Floats
Groups = Sequence[Hashable] | None


class Interval(NamedTuple):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.3f} [{self.low:.3f}, {self.high:.3f}]"


def interval(values: Values, groups: Groups = None) -> Interval:
    """A percentile bootstrap. Values that depend on each other, such as one person's, are drawn as one group."""
    sums, sizes = _totals(values, groups)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sums), size=len(sums)) for _ in range(DRAWS))
    low, high = np.quantile([sums[draw].sum() / sizes[draw].sum() for draw in draws], [0.025, 0.975])
    return Interval(float(sums.sum() / sizes.sum()), float(low), float(high))


def paired_p(values: Values, baseline: Values, groups: Groups = None) -> float:
    """The two-sided p-value of a paired randomisation test: how often swapping the two at random differs as much."""
    gains, _ = _totals(np.subtract(values, baseline), groups)
    random = np.random.default_rng(0)
    observed = abs(gains.sum()) - 1e-12
    as_large = sum(abs(gains @ (2 * random.integers(2, size=len(gains)) - 1)) >= observed for _ in range(DRAWS))
    return float(as_large + 1) / (DRAWS + 1)


def _totals(values: Values, groups: Groups) -> tuple[Floats, Floats]:
    numbers: dict[Hashable, int] = {}
    members = [numbers.setdefault(group, len(numbers)) for group in (range(len(values)) if groups is None else groups)]
    return np.bincount(members, values).astype(float), np.bincount(members).astype(float)
