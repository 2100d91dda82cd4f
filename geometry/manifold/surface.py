"""A smooth surface over the map, whose height is the length of the jumps that start nearby."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from geometry.arrays import Floats
from geometry.manifold.geodesics import geodesics, graph_metric, speed

_PRIOR_JUMPS = 1.0
_RELIEF = 4.0
"""A jump of length 1 stands this many bandwidths high."""
_KERNEL_VALUES_AT_ONCE = 1_000_000


def bandwidth(clicks: int, dimensions: int) -> float:
    """Narrows with more clicks at the usual rate for kernel regression, down to what a screen can show."""
    return max(float(0.07 * max(clicks, 1) ** (-1 / (dimensions + 4))), 0.014)


@dataclass(frozen=True)
class Surface:
    """At each spot, the least-squares height under a Gaussian window. Far from any jump it is the mean, `level`."""

    centres: Floats
    counts: Floats
    excess: Floats
    level: float
    width: float

    @classmethod
    def fit(cls, positions: Floats, jumps: Floats, width: float) -> "Surface":
        """Jumps that start close together are pooled, so the surface's size is bounded however long the log is."""
        _, cells = np.unique(np.floor(positions / width), axis=0, return_inverse=True)
        counts = np.bincount(cells).astype(float)
        centres = np.stack([np.bincount(cells, axis) / counts for axis in positions.T], axis=1)
        level = float(jumps.mean()) if len(jumps) else 0.0
        return cls(centres, counts, np.bincount(cells, jumps - level).astype(float), level, width)

    def height(self, points: Floats) -> Floats:
        rises = [window @ self.excess / (window @ self.counts + _PRIOR_JUMPS) for window in self._windows(points)]
        return np.asarray(self.level + np.concatenate(rises))

    def derivatives(self, points: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of the surface as it stands over the map."""
        window = np.concatenate(list(self._windows(points)))
        towards = (self.centres - points[:, None]) / self.width**2

        def moments(weights: Floats) -> tuple[Floats, Floats, Floats]:
            weighted = window * weights
            total, pulls = weighted.sum(axis=1), weighted[..., None] * towards
            bend = pulls.swapaxes(1, 2) @ towards - total[:, None, None] * np.eye(points.shape[1]) / self.width**2
            return total, pulls.sum(axis=1), bend

        # The height above the level is a quotient, top / bottom.
        top, top_gradient, top_hessian = moments(self.excess)
        bottom, bottom_gradient, bottom_hessian = moments(self.counts)
        bottom = bottom + _PRIOR_JUMPS
        rise = top / bottom
        gradient = (top_gradient - rise[:, None] * bottom_gradient) / bottom[:, None]
        cross = np.einsum("pi,pj->pij", gradient, bottom_gradient)
        hessian = top_hessian - rise[:, None, None] * bottom_hessian - cross - cross.swapaxes(1, 2)
        relief = _RELIEF * self.width
        return relief * gradient, relief * hessian / bottom[:, None, None]

    def metric(self, points: Floats) -> tuple[Floats, Floats]:
        return graph_metric(*self.derivatives(points))

    def slope(self) -> float:
        """The root mean square of the gradient where people jumped, or at a sample of those spots."""
        if not len(self.centres):
            return 0.0
        sample = slice(None, None, 1 + len(self.centres) ** 2 // (3 * _KERNEL_VALUES_AT_ONCE))
        gradient, _ = self.derivatives(self.centres[sample])
        return float(np.sqrt(np.average((gradient**2).sum(axis=1), weights=self.counts[sample])))

    def ahead(self, previous: Floats, points: Floats, steps: int = 8) -> Floats:
        """The geodesics that carry on from `previous` through `points`, as [step, point, axis].

        Each is as long as the last move, but stops after a few bandwidths, where the surface says nothing more.
        """
        headings = points - previous
        lengths = speed(self.metric, points, headings)
        headings *= np.minimum(1, 3 * self.width / (lengths + 1e-12))[:, None]
        return geodesics(self.metric, points, headings, steps)[0]

    def _windows(self, points: Floats) -> Iterator[Floats]:
        for part in np.array_split(points, 1 + len(points) * len(self.centres) // _KERNEL_VALUES_AT_ONCE):
            squares = (part**2).sum(axis=1)[:, None] + (self.centres**2).sum(axis=1) - 2 * part @ self.centres.T
            yield np.exp(np.maximum(squares / (-2 * self.width**2), -60))
