"""The corpus, the clock and the HTTP client that every side of a comparison shares."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil

from spina.demo.network import Node

Item = TypeVar("Item")
_TURN = 50


@dataclass
class Corpus:
    """A folder with `corpus.jsonl`, the same records by topic in `shards/`, and `queries.jsonl`."""

    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / "corpus.jsonl"

    @property
    def shards(self) -> list[Path]:
        return sorted((self.folder / "shards").glob("*.jsonl"))

    @property
    def queries(self) -> list[str]:
        """The half that is timed."""
        return [query["text"] for query in records(self.folder / "queries.jsonl")][1::2]

    @property
    def warm_up(self) -> list[str]:
        """The other half, so that no timed query has been seen before."""
        return [query["text"] for query in records(self.folder / "queries.jsonl")][0::2]


def records(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        yield from map(json.loads, lines)


class Latency(NamedTuple):
    p50: float
    p99: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> "Latency":
        return cls(*(1000 * np.percentile(seconds, [50, 99])).tolist())

    def __str__(self) -> str:
        return f"p50 {self.p50:.3g} ms, p99 {self.p99:.3g} ms"


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def latency(work: Callable[[Item], object], items: Sequence[Item], warm_up: Sequence[Item] = ()) -> Latency:
    return side_by_side([work], items, warm_up)[0]


def side_by_side(
    works: Sequence[Callable[[Item], object]], items: Sequence[Item], warm_up: Sequence[Item] = ()
) -> list[Latency]:
    """They take turns, so that a change in the machine's speed falls on all alike."""
    for work, item in product(works, warm_up):
        work(item)
    times: list[list[float]] = [[] for _ in works]
    for start in range(0, len(items), _TURN):
        for work, seconds in zip(works, times, strict=True):
            for item in items[start : start + _TURN]:
                began = time.perf_counter()
                work(item)
                seconds.append(time.perf_counter() - began)
    return list(map(Latency.of, times))


def show(work: str, ours: object, rival: object = "", ratio: float | None = None) -> None:
    """One row of a Markdown table. The `ratio` is the rival's time over ours."""
    print(f"| {work} | {ours} | {rival or ''} | {f'{ratio:.2f}×' if ratio else ''} |", flush=True)


class Http:
    """One kept connection. Every reply is read whole and parsed."""

    def __init__(self, url: str, headers: Mapping[str, str] = {}) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=600)
        self._headers = {"Content-Type": "application/json", **headers}

    @classmethod
    def to(cls, node: Node) -> "Http":
        return cls(
            node.home.read_json("daemon.json")["url"], {"Authorization": f"Bearer {node.home.secret('api-token')}"}
        )

    def fetch(self, method: str, path: str, body: bytes | None = None) -> bytes:
        self._connection.request(method, path, body, self._headers)
        response = self._connection.getresponse()
        data = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path[:80]}: {response.status} {data[:300]!r}")
        return data

    def call(self, method: str, path: str, body: object = None) -> Any:
        return json.loads(self.fetch(method, path, None if body is None else json.dumps(body).encode()))

    def search(self, query: str, /, **parameters: object) -> Any:
        reply = self.call("GET", f"/api/search?{urlencode({'q': query, **parameters})}")
        if not reply["network"]["complete"]:
            raise RuntimeError(f"an incomplete reply: {reply['network']['reasons']}")
        return reply


def process_of(node: Node) -> psutil.Process:
    return psutil.Process(node.home.read_json("daemon.json")["pid"])


def megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in (process, *process.children())) / 1e6


def idle_share(process: psutil.Process, seconds: float) -> float:
    before = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:2]) - before) / seconds
