"""What a source of evidence is: select, collect, model as a subspace, predict by trace."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats
from geometry.subspaces import Subspace
from protocol.search import Candidate


class Evidence(NamedTuple):
    """Rows of length at most 1, in one space: a state for each hit, and examples of what is wanted.

    An example that is certain weighs 1.
    """

    states: Floats
    examples: Floats
    weights: Floats


class Source(ABC):
    """Only `collect` has to be written. `name` and `reason` tell the user why a hit moved."""

    name: str
    reason: str
    weight: float
    """The most that it can add to a score, as a share of the best score. A negative weight lowers hits."""
    rank: int | None = None
    """How many axes its model keeps. None keeps all."""

    def select(self, hit: Candidate) -> bool:
        """Whether this source can describe the hit. One that it cannot keeps its place."""
        return True

    @abstractmethod
    def collect(self, hits: list[Candidate]) -> Evidence:
        """The features of the selected hits, which come best first, and of the examples."""

    def model(self, evidence: Evidence) -> Subspace:
        return Subspace.of(evidence.examples, evidence.weights, self.rank)

    def predict(self, model: Subspace, states: Floats) -> Floats:
        """Each state's support, from 0 to 1. Traces of texts crowd near 0, and the root spreads them."""
        return np.sqrt(model.trace(states))
