"""How well the stages that serve searches cover judged subtopics, and how well the stalls separate them."""

import math
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

import numpy as np
from msgspec import Struct
from scipy.cluster.vq import kmeans2

from geometry.diversity.similarity import cosines
from geometry.vectors import unpack
from peer.ranking.diversity import diversify
from peer.ranking.drafts import fold_drafts
from peer.ranking.stalls import stalls
from spina.evaluation.diversity_topics import Topic
from spina.evaluation.statistics import paired_p

ENGINE = "engine"
DEPTH = 10
ALPHA = 0.5
RESTARTS = 10

Subtopics = Sequence[set[str]]


class Figure(Struct):
    """A mean over topics, and the p-value of its difference from the baseline's."""

    mean: float
    p: float


class Coverage(Struct):
    recall: Figure
    alpha_ndcg: Figure


class Agreement(Struct):
    """Adjusted Rand indices, and the mean number of stalls."""

    stalls: Figure
    k_means: float
    count: float


class Report(Struct):
    topics: int
    methods: dict[str, Coverage]
    agreement: Agreement


def evaluate(topics: Sequence[Topic], methods: Iterable[str]) -> Report:
    recalls, gains = {}, {}
    for method in (ENGINE, *methods):
        lists = [[topic.subtopics[place] for place in ranking(topic, method)] for topic in topics]
        recalls[method], gains[method] = list(map(subtopic_recall, lists)), list(map(alpha_ndcg, lists))
    coverage = {
        method: Coverage(_figure(recalls[method], recalls[ENGINE]), _figure(gains[method], gains[ENGINE]))
        for method in recalls
    }
    ours, theirs, counts = zip(*map(_agreement, topics), strict=True)
    return Report(len(topics), coverage, Agreement(_figure(ours, theirs), fmean(theirs), fmean(counts)))


def ranking(topic: Topic, method: str) -> list[int]:
    """Every result's place in the engine's order, as a search would show them. Folded drafts come last."""
    if method == ENGINE:
        return list(range(len(topic.results)))
    hits, drafts = fold_drafts(topic.candidates())
    return [hit.digest for group in (diversify(method)(hits), *drafts.values()) for hit in group]


def trec_run(topics: Sequence[Topic], method: str) -> str:
    return "".join(
        f"{topic.id} Q0 {topic.results[place]} {rank} {len(topic.results) + 1 - rank} spina-{method}\n"
        for topic in topics
        for rank, place in enumerate(ranking(topic, method), 1)
    )


def subtopic_recall(ranked: Subtopics) -> float:
    """The share of the whole list's subtopics that its first results cover."""
    return len(set().union(*ranked[:DEPTH])) / len(set().union(*ranked))


def alpha_ndcg(ranked: Subtopics) -> float:
    """nDCG in which a subtopic's gain shrinks by α each time it recurs. The ideal order is the usual greedy one."""
    rest = sorted(ranked, key=sorted)
    ideal: list[set[str]] = []
    while rest and len(ideal) < DEPTH:
        ideal.append(max(rest, key=lambda subtopics: _gain(subtopics, ideal)))
        rest.remove(ideal[-1])
    return _alpha_dcg(ranked) / _alpha_dcg(ideal)


def adjusted_rand(first: Sequence[Hashable], second: Sequence[Hashable]) -> float:
    """How often two groupings agree on a pair: 1 always, 0 as often as by chance."""
    both, left, right = (
        sum(math.comb(size, 2) for size in Counter(labels).values())
        for labels in (list(zip(first, second, strict=True)), first, second)
    )
    chance = left * right / max(math.comb(len(first), 2), 1)
    most = (left + right) / 2
    return (both - chance) / (most - chance) if most > chance else 1.0


def _alpha_dcg(ranked: Subtopics) -> float:
    return sum(_gain(found, ranked[:place]) / math.log2(place + 2) for place, found in enumerate(ranked[:DEPTH]))


def _gain(subtopics: set[str], above: Subtopics) -> float:
    return sum((1 - ALPHA) ** sum(subtopic in earlier for earlier in above) for subtopic in subtopics)


def _agreement(topic: Topic) -> tuple[float, float, int]:
    """Both methods group all results, and are judged on those with one subtopic. "Other" counts as one group."""
    court = stalls(topic.candidates(), topic.texts, topic.query)
    ours = {member: stall.label for stall in court for member in stall.members}
    theirs = _k_means(topic.vectors, len(court))
    judged = {place: min(subtopics) for place, subtopics in enumerate(topic.subtopics) if len(subtopics) == 1}
    truth = list(judged.values())
    return (
        adjusted_rand([ours[place] for place in judged], truth),
        adjusted_rand([theirs[place] for place in judged], truth),
        len(court),
    )


def _k_means(vectors: list[bytes], count: int) -> list[int]:
    """The tightest of several runs of k-means++, on points that lie just as the unit tf-idf vectors do."""
    values, axes = np.linalg.eigh(cosines(unpack(vectors)[0]))
    points = axes * np.sqrt(np.maximum(values, 0))
    with warnings.catch_warnings(action="ignore"):  # A run may leave a cluster empty.
        runs = [kmeans2(points, count, iter=30, minit="++", seed=seed) for seed in range(RESTARTS)]
    _, labels = min(runs, key=lambda run: np.square(points - run[0][run[1]]).sum())
    return [int(label) for label in labels]


def _figure(values: Sequence[float], baseline: Sequence[float]) -> Figure:
    return Figure(fmean(values), paired_p(values, baseline))
