"""Where to next: the predictors, and the suggestions made from them."""

from functools import cached_property
from typing import Literal, get_args

import msgspec
import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold import feedforward
from geometry.manifold.streams import PAUSE_SECONDS, RELATED
from peer.map.atlas import Atlas
from peer.map.clickstreams import Clickstreams, query_key

Predictor = Literal["popular", "nearest", "geodesic", "trails"]
PREDICTORS: tuple[Predictor, ...] = get_args(Predictor)
BEST: Predictor = "trails"
"""The winner of `spina eval map`."""


class NextQuery(msgspec.Struct):
    query: str
    score: float


class NextDocument(msgspec.Struct):
    id: str
    title: str
    query: str
    score: float


class Suggestions(msgspec.Struct):
    predictor: Predictor
    queries: list[NextQuery] = []
    documents: list[NextDocument] = []


class Guide:
    """Predicts from past clickstreams. Only the geodesic needs the map, so it is laid out on first use."""

    def __init__(self, paths: Clickstreams, dimensions: int = 2) -> None:
        self.paths, self._dimensions = paths, dimensions

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.paths, self._dimensions)

    def votes(self, predictor: Predictor, previous: Floats, now: Floats) -> Floats:
        """A vote for each past click, given the vectors of the searcher's last two positions."""
        places, vectors = self.paths.places, self.paths.vocabulary.vectors
        match predictor:
            case "popular":
                return np.ones(len(places))
            case "nearest":
                return vectors.dot(now)[places]
            case "trails":
                return feedforward.along_trails(vectors.dot(now)[places], self.paths.streams)
            case "geodesic":
                positions = self.atlas.place_positions
                start, end = (feedforward.position_of(vectors.dot(vector), positions) for vector in (previous, now))
                return feedforward.along_geodesic(self.atlas.terrains[0].surface, start, end, positions)[places]

    def suggest(self, query: str, now: float, limit: int, predictor: Predictor = BEST) -> Suggestions:
        """For one person's history. Leaves out what they did in the stream that this query carries on."""
        paths = self.paths
        asked = paths.vocabulary.vector(query)
        related = paths.vocabulary.vectors.dot(asked)[paths.places] >= RELATED
        if not related.any():
            return Suggestions(predictor)
        within_reach = np.isin(paths.streams, paths.streams[related])
        current = (paths.streams == paths.streams[-1]) & within_reach & (now - paths.clicks[-1].time <= PAUSE_SECONDS)
        previous = paths.vocabulary.vectors.dense(paths.places[-1]) if current.any() else asked
        votes = self.votes(predictor, previous, asked) * within_reach

        def best(keys: Ints) -> list[tuple[int, float]]:
            """The click that stands for each of the best keys, and its score."""
            scores = pooled(predictor, votes, keys)
            scores[keys[current]] = 0
            top = np.argsort(-scores, kind="stable")[: min(limit + 1, np.count_nonzero(scores))]
            return [(int(np.argmax(votes * (keys == key))), round(float(scores[key]), 4)) for key in top]

        clicks, repeats = paths.clicks, ("", query_key(query))
        queries = [NextQuery(clicks[i].query, score) for i, score in best(paths.queries)]
        documents = [NextDocument(clicks[i].doc, clicks[i].title, clicks[i].query, s) for i, s in best(paths.documents)]
        return Suggestions(
            predictor, [q for q in queries if query_key(q.query) not in repeats][:limit], documents[:limit]
        )


def pooled(predictor: Predictor, votes: Floats, keys: Ints) -> Floats:
    """A score for each document or query. Counts of people add up; distances do not."""
    scores = np.zeros(int(keys.max()) + 1)
    (np.add if predictor in ("popular", "trails") else np.maximum).at(scores, keys, votes)
    return scores
