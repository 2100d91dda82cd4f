"""A source's model is a weighted subspace, and a document's support is a trace against it.

States and examples are rows of length at most 1. Examples x with weights w make the density Σ w x xᵀ.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats

_TINY = 1e-9
_ALIKE = 4


class Subspace(NamedTuple):
    """Orthonormal axes as columns, each with a weight from 0 to 1. With every weight 1 it is a projector."""

    axes: Floats
    weights: Floats

    @classmethod
    def of(cls, examples: Floats, weights: Floats, rank: int | None = None) -> "Subspace":
        """The density's leading eigenvectors. They come from the examples' inner products, so features may be many.

        Near-copies share one vote. Weights that add up to less than 1 give a faint model, which moves little.
        """
        products = (examples @ examples.T).astype(np.float64)
        roots = np.sqrt(weights / np.maximum((products**_ALIKE).sum(axis=1), 1))
        values, mixes = np.linalg.eigh(products * roots * roots[:, None])
        # Taking off the first eigenvalue that is dropped keeps a near-tie there from deciding anything.
        noise = max(values[-rank - 1], 0) if rank and rank < len(values) else 0
        kept = values > noise + 1e-6
        axes = examples.T @ (mixes[:, kept] * roots[:, None] / np.sqrt(values[kept])).astype(examples.dtype)
        return cls(axes, (values[kept] - noise) / values.max(initial=1))

    def trace(self, states: Floats) -> Floats:
        """tr(ρP) for each state's ρ, from 0 to 1."""
        return np.asarray(np.minimum((states @ self.axes) ** 2 @ self.weights, 1))


def unit(rows: Floats) -> Floats:
    """Each row at length 1. A row of zeros stays as it is."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), _TINY))


def on_arc(positions: Floats) -> Floats:
    """States for a quantity from 0 to 1: near values are nearly parallel, and the two ends are orthogonal."""
    angles = np.clip(positions, 0, 1) * np.pi / 2
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def one_hot(labels: Sequence[object]) -> Floats:
    """States for a category: an axis for each label. An empty label is unknown, and is like nothing."""
    axes = {label: axis for axis, label in enumerate(dict.fromkeys(filter(None, labels)))}
    return np.eye(len(axes) + 1, len(axes), dtype=np.float32)[[axes.get(label, -1) for label in labels]]


def joined(parts: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """The same documents in the direct sum of several spaces. A density there holds how the parts vary together."""
    total = sum(weights)
    return np.hstack([part * (weight / total) ** 0.5 for part, weight in zip(parts, weights, strict=True)])
