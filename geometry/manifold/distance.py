"""Clicks as sparse unit vectors, and the angle between them. No scipy: a peer uses this after every search."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geometry.arrays import Floats, Ints, locate, offsets_of, run_starts, spread

_PAIRS_AT_ONCE = 20_000
_SCALE_PAIRS = 10_000


@dataclass(frozen=True)
class Vectors:
    """Sparse rows. Entries are ordered by row, then by column."""

    count: int
    width: int
    rows: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, count: int, width: int, rows: Ints, columns: Ints, values: Floats) -> "Vectors":
        """From entries in any order. Those that coincide are summed."""
        keys = rows.astype(np.int64) * width + columns
        order = keys.argsort(kind="stable")
        keys = keys[order]
        firsts = run_starts(keys)
        kept = order[firsts]
        sums = np.add.reduceat(values[order], firsts).astype(np.float32)
        return cls(count, width, rows[kept].astype(np.int32), columns[kept].astype(np.int32), sums)

    @classmethod
    def stack(cls, parts: Sequence["Vectors"], width: int) -> "Vectors":
        firsts = offsets_of(np.array([part.count for part in parts], int)).tolist()
        none = np.zeros(0, np.int32)
        rows = np.concatenate([none, *(part.rows + first for part, first in zip(parts, firsts, strict=False))])
        columns = np.concatenate([none, *(part.columns for part in parts)])
        values = np.concatenate([np.zeros(0, np.float32), *(part.values for part in parts)])
        return cls(firsts[-1], width, rows, columns, values)

    @cached_property
    def _offsets(self) -> Ints:
        return offsets_of(np.bincount(self.rows, minlength=self.count))

    @cached_property
    def _keys(self) -> Ints:
        return self.rows.astype(np.int64) * self.width + self.columns

    def _entries(self, rows: Ints) -> tuple[Ints, Ints]:
        """The entries of these rows, and for each its row's position in `rows`."""
        sizes = self._offsets[rows + 1] - self._offsets[rows]
        return spread(self._offsets[rows], sizes), np.repeat(np.arange(len(rows), dtype=np.int32), sizes)

    def take(self, rows: Ints) -> "Vectors":
        entries, positions = self._entries(rows)
        return Vectors(len(rows), self.width, positions, self.columns[entries], self.values[entries])

    def pooled(self, groups: Ints) -> "Vectors":
        """The mean direction of each group of rows."""
        count = int(groups.max(initial=-1)) + 1
        return Vectors.of(count, self.width, groups[self.rows], self.columns, self.values).unit()

    def unit(self, weights: Floats | None = None) -> "Vectors":
        """Rows of length 1, after each column is multiplied by its weight."""
        values = self.values if weights is None else self.values * weights[self.columns].astype(np.float32)
        lengths = np.sqrt(np.bincount(self.rows, values**2, self.count)).astype(np.float32)
        return Vectors(self.count, self.width, self.rows, self.columns, values / lengths[self.rows])

    def heaviest(self, most: int) -> "Vectors":
        """The `most` largest entries of each row, for values between 0 and 1."""
        order = np.argsort(self.rows * 2.0 - self.values, kind="stable")
        kept = np.sort(order[np.arange(len(order)) - self._offsets[self.rows] < most])
        return Vectors(self.count, self.width, self.rows[kept], self.columns[kept], self.values[kept])

    def dense(self, row: int) -> Floats:
        entries = slice(*self._offsets[row : row + 2])
        return np.bincount(self.columns[entries], self.values[entries], self.width).astype(np.float32)

    def dot(self, dense: Floats) -> Floats:
        return np.bincount(self.rows, self.values * dense[self.columns], self.count).astype(float)

    def overlap(self, these: Ints, those: Ints) -> "Vectors":
        """A row for each pair of rows: their product, column by column."""
        entries, pairs = self._entries(these)
        others, shared = locate(self._keys, those.astype(np.int64)[pairs] * self.width + self.columns[entries])
        entries, others = entries[shared], others[shared]
        products = self.values[entries] * self.values[others]
        return Vectors(len(these), self.width, pairs[shared], self.columns[entries], products)

    def cosines(self, these: Ints, those: Ints) -> Floats:
        cosines = np.zeros(len(these))
        for start in range(0, len(these), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            products = self.overlap(these[part], those[part])
            cosines[part] = np.bincount(products.rows, products.values, products.count)
        return cosines


def distance(cosines: Floats) -> Floats:
    """The arc between two unit vectors: 0 for the same click, 1 for clicks with no word in common."""
    return np.arccos(np.clip(cosines, 0, 1)) / (np.pi / 2)


def root_mean_square(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2))) if len(values) else 0.0


def random_pairs(rows: Ints) -> tuple[Ints, Ints]:
    """The pairs whose distances set the scale."""
    these, those = np.random.default_rng(0).choice(rows, (2, _SCALE_PAIRS))
    return these, those


def scale(vectors: Vectors, rows: Ints) -> float:
    """How far apart two of these rows are when picked at random.

    Jumps are measured in this unit, so a distance that draws everything together gains nothing.
    """
    apart = root_mean_square(distance(vectors.cosines(*random_pairs(rows))))
    return apart if apart > 0.01 else 1.0
