"""A log's clicks in order, as vectors, cut into streams."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold import streams
from geometry.manifold.distance import Vectors, distance, scale
from peer.map.clicks import Click
from peer.map.vocabulary import Vocabulary

Key = TypeVar("Key", bound=Hashable)


def numbered(keys: Iterable[Key]) -> tuple[Ints, list[Key]]:
    """A number for each key, by first appearance, and the distinct keys."""
    numbers: dict[Key, int] = {}
    return np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64), list(numbers)


def query_key(query: str) -> str:
    return " ".join(query.casefold().split())


def _place(click: Click) -> tuple[str, str, str]:
    return query_key(click.query), click.doc, " ".join(click.text.split())


class Clickstreams:
    """Arrays have an entry for each of `clicks`. Clicks with the same query and document share a *place*.

    Several logs may be held together, so that they share one distance. `logs` tells them apart.
    """

    def __init__(self, *logs: Iterable[Click], language: str = "en") -> None:
        ordered = [sorted(log, key=lambda click: (click.user, click.time)) for log in logs]
        self.clicks = [click for log in ordered for click in log]
        self.logs: Ints = np.repeat(np.arange(len(logs)), [len(log) for log in ordered])
        self.users, _ = numbered((number, click.user) for number, log in enumerate(ordered) for click in log)
        self.queries, _ = numbered(query_key(click.query) for click in self.clicks)
        self.documents, _ = numbered(click.doc for click in self.clicks)
        self.places, places = numbered(map(_place, self.clicks))
        self.vocabulary = Vocabulary(places, language)
        times = np.array([click.time for click in self.clicks])
        self.streams = streams.cut(self.users, times, self.queries, self.vectors())
        self.steps = streams.layers(self.streams)
        self.origins = streams.departures(self.streams)

    def vectors(self) -> Vectors:
        return self.vocabulary.vectors.take(self.places)

    def jumps(self, origins: Ints, weights: Floats | None = None) -> Floats:
        """How far it is from each of these clicks to the next, where 1 is as far as a click picked at random."""
        if not len(origins):
            return np.zeros(0)
        vectors = self.vocabulary.vectors.unit(weights)
        starts, ends = self.places[origins], self.places[origins + 1]
        return distance(vectors.cosines(starts, ends)) / scale(vectors, np.r_[starts, ends])
