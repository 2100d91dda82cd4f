"""Where a document is kept, what type it is and how old."""

import time
from collections.abc import Sequence

import numpy as np

from geometry.subspaces import joined, on_arc, one_hot
from peer.sources.situation import Example
from peer.sources.source import Evidence, Source
from protocol.search import Candidate

_DAY = 86_400
_OLDEST = np.log1p(30 * 365)
_FOLDER, _TYPE, _AGE = 2, 1, 1


class Context(Source):
    """It only settles near-ties. Age is on a log scale: a week matters among new documents, and not among old ones."""

    name, reason, weight = "context", "Its folder, type or age is like that of what you chose to read", 0.2

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    def select(self, hit: Candidate) -> bool:
        return bool(hit.type)

    def collect(self, hits: list[Candidate]) -> Evidence:
        documents = [*hits, *(example.document for example in self._examples)]
        dates = np.array([document.date for document in documents])
        ages = on_arc(np.log1p(np.maximum(time.time() - dates, 0) / _DAY) / _OLDEST) * (dates != 0)[:, None]
        folders, types = one_hot([each.folder for each in documents]), one_hot([each.type for each in documents])
        states = joined([folders, types, ages], [_FOLDER, _TYPE, _AGE])
        return Evidence(states[: len(hits)], states[len(hits) :], np.array([each.weight for each in self._examples]))
