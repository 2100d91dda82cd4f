"""Array types, and the few operations on runs of values that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def offsets_of(sizes: Ints) -> Ints:
    """Where each run starts when runs of these sizes lie end to end, and then where the last one ends."""
    return np.concatenate(([0], np.cumsum(sizes, dtype=np.int64)))


def spread(starts: Ints, sizes: Ints) -> Ints:
    """The ranges `start .. start + size`, end to end."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], sizes)


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal values starts."""
    first = np.empty(len(ordered), bool)
    first[:1], first[1:] = True, ordered[1:] != ordered[:-1]
    return first.nonzero()[0]


def distinct(values: Ints) -> Ints:
    """In order. `np.unique` takes several times as long, on few values and on many."""
    ordered = np.sort(values)
    return ordered.take(run_starts(ordered))


def locate(ordered: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """Where each wanted value is in a sorted array, and whether it is there at all."""
    places = ordered.searchsorted(wanted)
    if not len(ordered):
        return places, np.zeros(len(wanted), bool)
    return places, ordered.take(places, mode="clip") == wanted
