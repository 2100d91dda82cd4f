"""The refitted distance, as a weight for each term."""

from dataclasses import dataclass, field

import numpy as np

from geometry.arrays import Floats, Ints, locate


@dataclass(frozen=True)
class TermWeights:
    """`terms` is sorted. Any other term weighs 1, so the empty table changes nothing."""

    terms: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    weights: Floats = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def sorting(cls, terms: Ints, weights: Floats) -> "TermWeights":
        order = np.argsort(terms)
        return cls(terms[order], weights[order])

    def of(self, terms: Ints) -> Floats:
        places, known = locate(self.terms, terms)
        weights = np.ones(len(terms), np.float32)
        weights[known] = self.weights[places[known]]
        return weights
