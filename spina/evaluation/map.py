"""Measures the search map on a click log: its cuts, and with users held out, its predictors and its refit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold.distance import root_mean_square
from geometry.manifold.refit import refit
from geometry.manifold.surface import Surface
from peer.map.atlas import Atlas
from peer.map.clicks import Click
from peer.map.clickstreams import Clickstreams
from peer.map.guide import PREDICTORS, Guide, Predictor, pooled
from peer.map.weights import TermWeights
from protocol.errors import BadInput
from spina.evaluation.statistics import interval, paired_p

FOLDS = 5
_MOST_STEPS = 2000
_BASELINE: Predictor = "nearest"


class Cuts(msgspec.Struct):
    boundaries: int
    found: int
    precision: float
    recall: float
    f1: float


class Prediction(msgspec.Struct):
    """`mrr` is the mean reciprocal rank, from `low` to `high` at 95%. `p` tests it against the nearest document."""

    mrr: float
    low: float
    high: float
    top_1: float
    top_5: float
    p: float


class Change(msgspec.Struct):
    before: float
    after: float


class Report(msgspec.Struct):
    """Of the `steps` to a document that is new to their stream, only the `predictable` go to one that others opened."""

    clicks: int
    users: int
    cuts: Cuts | None
    steps: int
    predictable: int
    predictors: dict[Predictor, Prediction]
    roughness: Change
    slope: Change


def evaluate(clicks: Sequence[Click], dimensions: int = 2, language: str = "en") -> Report:
    paths = Clickstreams(clicks, language=language)
    if len(np.unique(paths.users[paths.origins])) < FOLDS:
        raise BadInput(f"holding users out needs at least {FOLDS} with two related clicks in a row; use a longer log")
    users = int(paths.users.max()) + 1
    folds = (np.random.default_rng(0).permutation(users) % FOLDS)[paths.users]
    steps = _steps_to_new_documents(paths)
    steps = steps[:: 1 + len(steps) // _MOST_STEPS]

    ranks: dict[Predictor, list[float]] = defaultdict(list)
    askers = []
    before, after = np.zeros((2, len(paths.origins)))
    for fold in range(FOLDS):
        others = Clickstreams([paths.clicks[i] for i in np.flatnonzero(folds != fold)], language=language)
        for step, found in _ranks(Guide(others, dimensions), paths, steps[folds[steps] == fold]):
            askers.append(int(paths.users[step]))
            for predictor, rank in found.items():
                ranks[predictor].append(rank)
        weights = TermWeights.sorting(others.vocabulary.terms, refit(others.vectors(), others.origins))
        held_out = folds[paths.origins] == fold
        before[held_out] = paths.jumps(paths.origins)[held_out]
        after[held_out] = paths.jumps(paths.origins, weights.of(paths.vocabulary.terms))[held_out]

    atlas = Atlas(paths, dimensions)
    slopes = (Surface.fit(atlas.positions[paths.origins], jumps, atlas.width).slope() for jumps in (before, after))
    return Report(
        len(clicks),
        users,
        score_cuts(clicks, language),
        len(steps),
        len(askers),
        {name: _prediction(np.array(ranks[name]), np.array(ranks[_BASELINE]), askers) for name in ranks},
        Change(root_mean_square(before), root_mean_square(after)),
        Change(*slopes),
    )


def score_cuts(clicks: Sequence[Click], language: str = "en") -> Cuts | None:
    """With each person's sessions joined end to end, so that time gives no hint. None if nobody has two sessions."""
    ordered = sorted(clicks, key=lambda click: (click.user, click.time))
    paths = Clickstreams([msgspec.structs.replace(c, time=i) for i, c in enumerate(ordered)], language=language)
    sessions = np.array([click.session for click in ordered])
    within = np.diff(paths.users) == 0
    true, found = (sessions[1:] != sessions[:-1])[within], (np.diff(paths.streams) != 0)[within]
    boundaries, cuts, right = int(true.sum()), int(found.sum()), int((true & found).sum())
    if not boundaries:
        return None
    return Cuts(boundaries, cuts, right / max(cuts, 1), right / boundaries, 2 * right / (boundaries + cuts))


def _steps_to_new_documents(paths: Clickstreams) -> Ints:
    _, firsts = np.unique(paths.streams * len(paths.clicks) + paths.documents, return_index=True)
    return np.intersect1d(paths.origins, firsts - 1)


def _ranks(guide: Guide, paths: Clickstreams, steps: Ints) -> Iterator[tuple[int, dict[Predictor, float]]]:
    """Each predictor's rank for the next document, among those that others opened and this stream has not."""
    known = guide.paths
    numbers = {click.doc: number for click, number in zip(known.clicks, known.documents, strict=True)}
    for step in steps.tolist():
        if (target := numbers.get(paths.clicks[step + 1].doc)) is None:
            continue
        so_far = paths.clicks[step - paths.steps[step] : step + 1]
        vectors = [known.vocabulary.vector(click.query, click.text) for click in so_far[-2:]]
        ranks = {}
        for predictor in PREDICTORS:
            scores = pooled(predictor, guide.votes(predictor, vectors[0], vectors[-1]), known.documents)
            scores[[numbers[click.doc] for click in so_far if click.doc in numbers]] = -1
            ranks[predictor] = float((scores > scores[target]).sum() + ((scores == scores[target]).sum() + 1) / 2)
        yield step, ranks


def _prediction(ranks: Floats, baseline: Floats, users: list[int]) -> Prediction:
    mrr = interval(1 / ranks, users)
    top_1, top_5 = float(np.mean(ranks <= 1)), float(np.mean(ranks <= 5))
    return Prediction(mrr.mean, mrr.low, mrr.high, top_1, top_5, paired_p(1 / ranks, 1 / baseline, users))
