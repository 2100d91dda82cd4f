"""What the asker's peer knows about one search. None of it leaves the peer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from geometry import bm25
from peer.behaviour.history import Read
from peer.map.weights import TermWeights
from protocol.search import Candidate, Query, Statistics
from storage.visits import Visit

RELATED = 1 / 3
SKIMMED, ENGAGED = 0.45, 0.7
DECISIVE = 0.4


class Example(NamedTuple):
    """A document that shows what the user is after, and how surely, up to 1."""

    document: Candidate | Visit
    weight: float


@dataclass(frozen=True)
class Situation:
    """`reads` are the visits of this task or of similar queries. `meaning` is the embedding of the query."""

    query: Query
    statistics: Statistics
    reads: Sequence[Read] = ()
    liked: Sequence[Candidate] = ()
    disliked: Sequence[Candidate] = ()
    term_weights: TermWeights = field(default_factory=TermWeights)
    meaning: bytes = b""

    def closely_read(self) -> list[Example]:
        """Behaviour's trace says how far each visit is an example. The square undoes the root in a prediction."""
        rejected = {document for hit in self.disliked for document in hit.ids}
        return [
            Example(read.visit, (read.relatedness * min((read.closeness - SKIMMED) / (ENGAGED - SKIMMED), 1)) ** 2)
            for read in self.reads
            if read.closeness > SKIMMED and read.relatedness >= RELATED and read.visit.id not in rejected
        ]

    def wanted(self) -> list[Example]:
        return [*certain(self.liked), *self.closely_read()]

    def exact_matches(self) -> int:
        """How many documents hold the one term that the query mostly is, such as `C++`; 0 if it has none."""
        held = [
            (boost * bm25.idf(frequency, self.statistics.documents), frequency)
            for (_, boost), frequency in zip(self.query.terms, self.statistics.frequencies, strict=True)
            if frequency
        ]
        weight, holders = max(held, default=(0.0, 0))
        return holders if weight >= DECISIVE * sum(each for each, _ in held) else 0


def certain(hits: Sequence[Candidate]) -> list[Example]:
    return [Example(hit, 1.0) for hit in hits]
