"""Documents that are nearly the same text."""

import numpy as np

from geometry.arrays import Floats
from geometry.diversity.similarity import shared_terms

SHORT, LONG = 20, 40
"""Terms in common. Below the first, as in a catalogue record, one word can be all that tells two works apart."""
STRICT, LENIENT = 0.9, 0.75
"""The share of their terms, and of those terms' occurrences, that two short or two long versions have in common."""


def originals(counts: Floats) -> dict[int, int]:
    """For each row that nearly repeats an earlier one, the first such row that is not itself a repeat.

    A repeat resembles its original directly, so a chain of small changes never joins two different texts.
    """
    shared = shared_terms(counts)
    sizes = shared.diagonal()
    needed = np.interp(shared, (SHORT, LONG), (STRICT, LENIENT))
    close = (shared >= SHORT) & (shared >= needed * (sizes + sizes[:, None] - shared))
    found: dict[int, int] = {}
    for earlier, later in np.argwhere(np.triu(close, 1)).tolist():
        if earlier not in found and later not in found:
            pair = counts[[earlier, later]]
            if pair.min(axis=0).sum() >= needed[earlier, later] * pair.max(axis=0).sum():
                found[later] = earlier
    return found
