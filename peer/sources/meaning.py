"""How near a document's embedding is to the query's."""

import numpy as np

from geometry.arrays import Floats
from geometry.subspaces import Subspace, unit
from peer.sources.source import Evidence, Source
from protocol.search import Candidate

_LEAST_RANGE = 0.25


class Semantics(Source):
    """An embedding is a direction, in signed bytes."""

    name, reason, weight = "meaning", "Its meaning is near that of your query", 0.8

    def __init__(self, query: bytes) -> None:
        self._query = query

    def select(self, hit: Candidate) -> bool:
        return len(hit.embedding) == len(self._query)

    def collect(self, hits: list[Candidate]) -> Evidence:
        """A trace is blind to sign, so each direction v is lifted to (1, v): opposites are then orthogonal."""
        packed = np.frombuffer(b"".join([self._query, *(hit.embedding for hit in hits)]), np.int8)
        directions = unit(packed.reshape(len(hits) + 1, -1).astype(np.float32))
        states = np.hstack([np.ones((len(directions), 1), np.float32), directions]) * 0.5**0.5
        return Evidence(states[1:], states[:1], np.ones(1))

    def predict(self, model: Subspace, states: Floats) -> Floats:
        """Each embedding model has its own range of cosines, so they are measured against their range here."""
        cosines = 2 * super().predict(model, states) - 1
        return np.asarray((cosines - cosines.min()) / max(np.ptp(cosines), _LEAST_RANGE))
