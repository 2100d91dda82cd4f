"""The two ways to combine sources: fuse their separate predictions, or model them as one subspace."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from geometry.arrays import Floats, Mask
from geometry.subspaces import joined, unit
from peer.sources.content import Content, best_as_examples
from peer.sources.source import Evidence, Source
from protocol.search import RERANK_DEPTH, Candidate, Reason, Stage

_NOTABLE = 0.2


def fuse(sources: Sequence[Source], exact_matches: int = 0) -> Stage:
    """Adds each source's weighted support to the scores. No other hit passes the first `exact_matches` documents."""

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        hits = candidates[:RERANK_DEPTH]
        if len(hits) < 2:
            return candidates
        before = np.array([hit.score for hit in hits])
        best = before[0] or 1
        scores = before + best * sum(_gains(source, hits, before / best) for source in sources)
        if exact_matches:
            leaders = int(np.cumsum([len(hit.ids) for hit in hits]).searchsorted(exact_matches)) + 1
            scores[:leaders] += max(scores[leaders:].max(initial=0) * 1.000001 - scores[:leaders].min(), 0)
        for hit, score in zip(hits, scores.tolist(), strict=True):
            hit.score = score
        return [hits[place] for place in np.argsort(-scores, kind="stable").tolist()] + candidates[RERANK_DEPTH:]

    return stage


def _gains(source: Source, hits: list[Candidate], scores: Floats) -> Floats:
    """The four steps. A gain is never negative, so the hits stay ahead of any that were not re-ranked."""
    selected = _selected(source, hits)
    if np.count_nonzero(selected) < 2:
        return np.zeros(len(hits))
    described = list(compress(hits, selected))
    evidence = source.collect(described)
    support = source.predict(source.model(evidence), evidence.states)
    above_usual = support - np.sort(support)[(len(support) - 1) // 2]
    for place in np.flatnonzero(above_usual > _NOTABLE * max(above_usual.max(), _NOTABLE)).tolist():
        effect = round(source.weight * float(above_usual[place]), 3)
        described[place].why.append(Reason(source.name, effect, source.reason))
    gains = _completed(source.weight * support.astype(float), selected, scores)
    return np.asarray(gains - gains.min())


def _selected(source: Source, hits: list[Candidate]) -> Mask:
    return np.fromiter(map(source.select, hits), bool, len(hits))


def _completed(known: Floats, selected: Mask, scores: Floats) -> Floats:
    """A hit that was not selected gains what keeps it in its place, while the others change places around it."""
    if selected.all():
        return known
    by_place = np.sort(scores[selected] + known)[::-1] - scores[selected]
    depths = 1e-9 * np.arange(len(scores)) - scores
    gains: Floats = np.interp(depths, depths[selected], by_place)
    gains[selected] = known
    return gains


class Joint(Source):
    """The best hits, as all the sources describe them at once. Its axes mix the sources, as the hits do."""

    name, reason = "joint", "In several respects at once, it is like the best matches"
    weight, rank = Content.weight, Content.rank

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources

    def collect(self, hits: list[Candidate]) -> Evidence:
        parts = [_states(source, hits) for source in self._sources]
        return best_as_examples(hits, unit(joined(parts, [source.weight for source in self._sources])))


def _states(source: Source, hits: list[Candidate]) -> Floats:
    """A hit that the source cannot describe takes the mean of those that it can."""
    selected = _selected(source, hits)
    if not selected.any():
        return np.zeros((len(hits), 0), np.float32)
    known = source.collect(list(compress(hits, selected))).states
    states = np.tile(known.mean(axis=0), (len(hits), 1))
    states[selected] = known
    return states
