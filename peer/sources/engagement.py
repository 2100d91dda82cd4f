"""The user's own reading of the hits themselves, for the joint subspace. Elsewhere P/P applies it as a lift."""

from collections.abc import Sequence

import numpy as np

from peer.behaviour.history import Read
from peer.sources.source import Evidence, Source
from protocol.search import Candidate

_USUAL = 0.5


class Engagement(Source):
    """A visit's state has one part inside behaviour's subspace of close reading and one outside. Two axes hold both."""

    name, reason, weight = "engagement", "You read it closely before", 2.0

    def __init__(self, reads: Sequence[Read]) -> None:
        self._traces = {read.visit.id: _USUAL + read.relatedness * (min(read.closeness, 1) - _USUAL) for read in reads}

    def collect(self, hits: list[Candidate]) -> Evidence:
        known = self._traces
        traces = np.array([max((known[each] for each in hit.ids if each in known), default=_USUAL) for hit in hits])
        return Evidence(np.sqrt(np.stack([traces, 1 - traces], axis=1)), np.array([[1.0, 0.0]]), np.ones(1))
