"""Documents that are nearly the same text."""

import numpy as np

from geometry.arrays import Floats
from geometry.diversity.similarity import shared_terms

RESEMBLANCE = 0.7
"""The share of their terms, and of those terms' occurrences, that two versions of one text have in common."""
FEWEST_TERMS = 20
"""In a shorter text, such as a catalogue record, one word can be all that tells two works apart."""


def originals(counts: Floats) -> dict[int, int]:
    """For each row that nearly repeats an earlier one, the first such row that is not itself a repeat.

    A repeat resembles its original directly, so a chain of small changes never joins two different texts.
    """
    shared = shared_terms(counts)
    sizes = shared.diagonal()
    close = (shared >= FEWEST_TERMS) & (shared >= RESEMBLANCE * (sizes + sizes[:, None] - shared))
    found: dict[int, int] = {}
    for earlier, later in np.argwhere(np.triu(close, 1)).tolist():
        if earlier not in found and later not in found:
            pair = counts[[earlier, later]]
            if pair.min(axis=0).sum() >= RESEMBLANCE * pair.max(axis=0).sum():
                found[later] = earlier
    return found
