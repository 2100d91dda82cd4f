"""Totals for Prometheus. None of them is by member or by query."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate

from protocol.search import Coverage

_BUCKETS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)


class Metrics:
    def __init__(self) -> None:
        self._counts = [0] * (len(_BUCKETS) + 1)
        self._seconds = 0.0
        self._incomplete = self._asked = 0

    def searched(self, seconds: float, coverage: Coverage) -> None:
        self._counts[bisect_left(_BUCKETS, seconds)] += 1
        self._seconds += seconds
        self._asked += coverage.asked
        self._incomplete += bool(coverage.offline or coverage.silent or coverage.indexing or coverage.skipped)

    def exposition(self, readings: Mapping[str, float]) -> str:
        """A reading whose name ends in `_total` is a counter, and any other a gauge."""
        totals = {"incomplete_searches_total": self._incomplete, "peers_asked_total": self._asked}
        lines = []
        for name, value in {**readings, **totals}.items():
            kind = "counter" if name.endswith("_total") else "gauge"
            lines += [f"# TYPE spina_{name} {kind}", f"spina_{name} {float(value)}"]
        lines.append("# TYPE spina_search_seconds histogram")
        for edge, count in zip((*_BUCKETS, "+Inf"), accumulate(self._counts), strict=True):
            lines.append(f'spina_search_seconds_bucket{{le="{edge}"}} {count}')
        lines += [f"spina_search_seconds_sum {self._seconds}", f"spina_search_seconds_count {sum(self._counts)}"]
        return "\n".join(lines) + "\n"
