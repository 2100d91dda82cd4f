"""Merges lists of candidates into the one that a single index would give."""

from collections.abc import Sequence
from operator import attrgetter

from protocol.search import MAX_COPIES, Candidate

_SCORE = attrgetter("score")


class Merger:
    """Identical documents fold into one candidate, which ranks as its best copy does. Ties break on content."""

    def __init__(self, depth: int, floor: float = 0.0, *, newest_first: bool = False) -> None:
        self.floor = floor
        """No content that scores below this can be among the best."""
        self._depth = depth
        self._newest_first = newest_first
        self._contents: dict[int, Candidate] = {}

    def add(self, candidates: Sequence[Candidate]) -> None:
        contents = self._contents
        for candidate in candidates:
            if (known := contents.setdefault(candidate.digest, candidate)) is not candidate:
                # A private copy is scored under other statistics, so it never sets a shared hit's place.
                best, other = sorted((known, candidate), key=lambda copy: (copy.private, self._key(copy)))
                best.ids = (best.ids + other.ids)[: 2 * MAX_COPIES]
                best.embedding = best.embedding or other.embedding
                contents[candidate.digest] = best
        if candidates and len(contents) >= self._depth and not self._newest_first:
            self.floor = max(self.floor, sorted(map(_SCORE, contents.values()))[-self._depth])

    def best(self) -> list[Candidate]:
        return sorted(self._contents.values(), key=self._key)[: self._depth]

    def _key(self, candidate: Candidate) -> tuple[float, int]:
        return -(candidate.date if self._newest_first else candidate.score), candidate.digest
