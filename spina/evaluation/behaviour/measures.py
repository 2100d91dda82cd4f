"""Scores rankings of a behaviour log against its labels."""

from collections import defaultdict
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from geometry.arrays import Floats
from spina.evaluation.behaviour.baselines import joint, page_baselines, visit_baselines
from spina.evaluation.behaviour.log import Log
from spina.evaluation.behaviour.replay import MODES, Replay
from spina.evaluation.statistics import Interval, interval, paired_p

COLLEAGUES = (2, 3, 4, 5, 6, 9, 12, 18, 24, 48, 96)
GROUPS_DRAWN = 5


class Result(NamedTuple):
    """`p` is that of a paired test against the table's first row. People, not pages, are resampled."""

    method: str
    score: Interval
    p: float


class Sample(NamedTuple):
    values: list[float]
    users: list[str]


def ndcg(log: Log, scores: Floats) -> Sample:
    """nDCG@10 of each page that has a useful result. Ties keep the engine's order."""
    sample, discounts = Sample([], []), 1 / np.log2(np.arange(2, 12))
    all_gains = 2.0 ** np.maximum(log.labels, 0) - 1
    for page in log.pages:
        gains = all_gains[page.rows]
        if gains.any():
            found, best = gains[np.argsort(-scores[page.rows], kind="stable")][:10], np.sort(gains)[::-1][:10]
            sample.values.append(float(found @ discounts[: len(found)] / (best @ discounts[: len(best)])))
            sample.users.append(page.user)
    return sample


def pair_accuracy(log: Log, scores: Floats) -> Sample:
    """For each pair of one person's visits in one task, whether the better-rated scores higher. A tie is a half."""
    rated = defaultdict(list)
    for page in log.pages:
        for row in page.rows:
            if (label := log.visit_labels[row]) is not None:
                rated[page.user, page.task].append((label, float(np.nan_to_num(scores[row]))))
    sample = Sample([], [])
    for (user, _), visits in rated.items():
        for (worse, low), (better, high) in combinations(sorted(visits), 2):
            if better > worse:
                sample.values.append((high > low) + (high == low) / 2)
                sample.users.append(user)
    return sample


def _table(samples: dict[str, Sample]) -> list[Result]:
    first = next(iter(samples.values()))
    return [
        Result(name, interval(*sample), paired_p(sample.values, first.values, sample.users))
        for name, sample in samples.items()
        if sample.values
    ]


class Evaluation:
    def __init__(self, log: Log) -> None:
        self.log = log
        self._replay = Replay(log.pages)
        self.visits = self._replay.visits()
        self.pages = self._replay.rank({**MODES, "joint subspace": joint})

    def page_table(self) -> list[Result]:
        scores = page_baselines(self.log.pages) | self.pages
        return _table({name: ndcg(self.log, each) for name, each in scores.items()})

    def visit_table(self) -> list[Result]:
        scores = visit_baselines(self.log.pages) | {"pp": self.visits}
        return _table({name: pair_accuracy(self.log, each) for name, each in scores.items()})

    def differences(self) -> dict[str, float]:
        """For each two modes, the share of pages whose first three results differ, in choice or in order."""
        tops = {
            mode: [np.argsort(-self.pages[mode][page.rows])[:3].tolist() for page in self.log.pages] for mode in MODES
        }
        return {
            f"{one} and {other}": float(np.mean([a != b for a, b in zip(tops[one], tops[other], strict=True)]))
            for one, other in combinations(MODES, 2)
        }

    def pooling_table(self) -> list[Result]:
        """The default under each policy. Only pooling by tasks is told the tasks."""
        scores = {"engine": np.zeros(len(self.visits)), "by tasks": self.pages["default"]}
        policies: dict[str, Literal["queries", "everything"]] = {"by queries": "queries", "everything": "everything"}
        for name, pooling in policies.items():
            if pooling != "queries" or any(page.query for page in self.log.pages):
                scores[name] = Replay(self.log.pages, pooling).rank({name: MODES["default"]})[name]
        return _table({name: ndcg(self.log, each) for name, each in scores.items()})

    def curve(self) -> dict[int, Interval]:
        """The default's gain over the engine in groups with so many other members, averaged over drawn groups."""
        engine = ndcg(self.log, np.zeros(len(self.visits)))
        people = defaultdict(set)
        for page in self.log.pages:
            people[page.task].add(page.user)
        curve = {}
        for colleagues in COLLEAGUES:
            if engine.values and colleagues < max(map(len, people.values())):
                runs = (self._replay.rank({"": MODES["default"]}, colleagues, seed)[""] for seed in range(GROUPS_DRAWN))
                gains = np.mean([ndcg(self.log, run).values for run in runs], axis=0) - engine.values
                curve[colleagues] = interval(gains, engine.users)
        return curve

    def deceptions(self) -> dict[str, int]:
        """How often one dishonest member among ten lifts a result from below place 20 into the top 3."""
        trials = [
            self._replay.deceived(page, search, target, page.rows[target])
            for page, search in self._replay.searches()
            for target in range(20, len(page.rows), 4)
        ]
        after = [lied for honest, lied in trials if honest >= 20]
        return {"attempts": len(after), "successes": sum(place < 3 for place in after)}

    def scores_tsv(self) -> str:
        columns = ("pg", "gg", "default")
        rows = (
            ["" if np.isnan(visit) else f"{visit:.9f}", *(f"{self.pages[name][row]:g}" for name in columns)]
            for row, visit in enumerate(self.visits)
        )
        return "".join("\t".join(row) + "\n" for row in (["pp", *columns], *rows))
