"""The last few searches, in memory only, for the feedback that may follow them."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from protocol.search import RERANK_DEPTH, Candidate, Description, Statistics

_SEARCHES = 50


class Remembered(NamedTuple):
    text: str
    statistics: Statistics | None
    candidates: Sequence[Candidate]
    descriptions: Mapping[str, Description]


class Recent:
    def __init__(self) -> None:
        self._searches: deque[Remembered] = deque(maxlen=_SEARCHES)

    def add(self, search: Remembered) -> None:
        self._searches.append(search._replace(candidates=search.candidates[:RERANK_DEPTH]))

    def clear(self) -> None:
        self._searches.clear()

    def candidates(self, ids: Sequence[str]) -> dict[str, Candidate]:
        """The latest of each, unless only an earlier one came with its term vector."""
        wanted, found = set(ids), dict[str, Candidate]()
        for search in self._searches if ids else ():
            for candidate in search.candidates:
                for id in wanted.intersection(candidate.ids):
                    found[id] = candidate if candidate.vector or id not in found else found[id]
        return found

    def descriptions(self, ids: Sequence[str]) -> dict[str, Description]:
        return {id: search.descriptions[id] for search in self._searches for id in ids if id in search.descriptions}

    def statistics(self, text: str) -> Statistics | None:
        return next((s.statistics for s in reversed(self._searches) if s.text == text and s.statistics), None)
