"""Sources in the space of terms. They differ in where their examples come from."""

from collections.abc import Sequence

import numpy as np

from geometry.arrays import Floats
from geometry.content import TermSpace
from peer.map.weights import TermWeights
from peer.sources.situation import Example
from peer.sources.source import Evidence, Source
from protocol.search import Candidate

BEST_HITS = 10
SHARPNESS = 8


def best_as_examples(hits: list[Candidate], states: Floats) -> Evidence:
    """Pseudo-relevance: a hit with 92% of the best score counts half, and one with 75% a tenth."""
    scores = np.array([hit.score for hit in hits[:BEST_HITS]])
    return Evidence(states, states[:BEST_HITS], (scores / (scores.max() or 1)) ** SHARPNESS)


class Terms(Source):
    def __init__(self, term_weights: TermWeights) -> None:
        self._weigh = term_weights.of if len(term_weights.terms) else None

    def select(self, hit: Candidate) -> bool:
        return bool(hit.vector)

    def space(self, hits: Sequence[Candidate], examples: Sequence[Example] = ()) -> TermSpace:
        """A row for each hit, and then for each example."""
        vectors = [hit.vector for hit in hits] + [example.document.vector for example in examples]
        return TermSpace.of(vectors, self._weigh)


class Content(Terms):
    """The latent subjects of the best hits."""

    name, reason, weight, rank = "content", "It shares its subject with the best matches", 2.0, 5

    def collect(self, hits: list[Candidate]) -> Evidence:
        return best_as_examples(hits, self.space(hits).states)


class Likeness(Terms):
    """Likeness to documents that the user has pointed at, whether or not they are among the hits."""

    def __init__(self, examples: Sequence[Example], term_weights: TermWeights) -> None:
        super().__init__(term_weights)
        self.examples = examples

    def collect(self, hits: list[Candidate]) -> Evidence:
        states = self.space(hits, self.examples).states
        return Evidence(states[: len(hits)], states[len(hits) :], np.array([each.weight for each in self.examples]))


class Liked(Likeness):
    name, reason, weight = "liked", "It is like a result that you asked for more of", 2.0


class Disliked(Likeness):
    """It weighs little, as a wrong result that ranked high is usually still near the subject."""

    name, reason, weight = "disliked", "It is like a result that you turned down", -0.5


class Task(Likeness):
    name, reason, weight = "task", "It is like what you read closely for this", 2.0

    def collect(self, hits: list[Candidate]) -> Evidence:
        """What was read is no evidence for itself: that is for behaviour to weigh. It keeps up with its likes."""
        states, examples, weights = super().collect(hits)
        read = {example.document.vector for example in self.examples}
        seen = np.array([hit.vector in read for hit in hits])
        if seen.any():
            traces = self.model(Evidence(states, examples, weights)).trace(states)
            states[seen] *= np.sqrt(np.minimum(traces[~seen].max(initial=0) / (traces[seen] + 1e-12), 1))[:, None]
        return Evidence(states, examples, weights)
