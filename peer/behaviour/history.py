"""The user's visits, held in memory, and the reading model that is fitted to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from geometry import bm25
from geometry.arrays import Floats
from geometry.behaviour import reading
from peer.text.analyser import term_of
from protocol.behaviour import FEATURES
from protocol.search import Query, Statistics
from storage.visits import Reading, Report, Visit

FITTED_VISITS = 1000
VISITS_TO_TRAVEL = 20
RECENT = 200
JUST_NOW = 10
SAME_TASK = 0.5
NO_QUERY = 0.3

_features = attrgetter(*FEATURES)


def matrix(readings: Sequence[Reading]) -> Floats:
    return np.array([_features(each) for each in readings], float).reshape(-1, len(FEATURES))


def terms_in(query: Query) -> list[int]:
    """What two searches can have in common: stems, and then prefixes."""
    return [term for term, _ in query.terms] + [term_of(f"{prefix}*") for prefix in query.prefixes]


class Click(NamedTuple):
    report: Report
    visit: Visit


class Read(NamedTuple):
    """`closeness` is a half for a usual visit and about 1 for a close one. `relatedness` runs from 0 to 1."""

    visit: Visit
    closeness: float
    relatedness: float


class Need:
    """The present search, which earlier ones resemble more or less."""

    def __init__(self, query: Query, task: str = "", statistics: Statistics | None = None) -> None:
        self.task = task
        terms = terms_in(query)
        idfs = [1.0] * len(terms)
        if statistics:
            idfs = [bm25.idf(frequency, statistics.documents) for frequency in statistics.frequencies]
            idfs += [bm25.prefix_idf(statistics.documents)] * len(query.prefixes)
        total = sum(idfs)
        self._shares = {term: idf / total for term, idf in zip(terms, idfs, strict=True)}

    def relatedness(self, report: Report) -> float:
        """The share of this query's idf that the earlier one held, and at least a half within one named task."""
        shared = sum([self._shares.get(term, 0.0) for term in report.terms])
        return max(shared, SAME_TASK) if self.task and self.task == report.task else shared


class Model:
    """Fitted to the latest visits. Those of the current task count twice."""

    def __init__(self, clicks: Sequence[Click]) -> None:
        visits = matrix([click.visit for click in clicks])
        self.size = len(clicks)
        self.habits = reading.Habits.of(visits)
        self._states = self.habits.standardise(visits)
        self._tasks = np.array([click.report.task for click in clicks], object)
        self._directions: dict[str, Floats] = {}

    def direction(self, task: str = "") -> Floats:
        if task not in self._directions:
            self._directions[task] = reading.direction(self._states, 1.0 + (self._tasks == (task or None)))
        return self._directions[task]

    def travelling(self, task: str = "") -> list[int]:
        return reading.coarse(self.direction(task) if self.size >= VISITS_TO_TRAVEL else reading.PRIOR_DIRECTION)

    def closeness(self, readings: Sequence[Reading], task: str = "") -> Floats:
        states = self.habits.standardise(matrix(readings))
        return reading.trace(states, self.direction(task)) + reading.bonus(states)


class History:
    def __init__(self, reports: Iterable[Report] = ()) -> None:
        self._reports: dict[str, Report] = {}
        self._by_document: defaultdict[str, dict[str, Click]] = defaultdict(dict)
        self._model: Model | None = None
        for report in reports:
            self.add(report)

    def add(self, report: Report) -> None:
        """It replaces an earlier form of the same report."""
        if earlier := self._reports.pop(report.id, None):
            for visit in earlier.visits:
                del self._by_document[visit.id][report.id]
        if report.visits:
            self._reports[report.id] = report
        for visit in report.visits:
            self._by_document[visit.id][report.id] = Click(report, visit)
        self._model = None

    def latest(self, limit: int | None = None) -> list[Click]:
        """Every click, or the last few, newest first."""
        reports = reversed(self._reports.values())
        return list(islice((Click(report, visit) for report in reports for visit in reversed(report.visits)), limit))

    @property
    def model(self) -> Model:
        self._model = self._model or Model(self.latest(FITTED_VISITS))
        return self._model

    def clicks_on(self, document: str, limit: int) -> Iterable[Click]:
        clicks = self._by_document.get(document)
        return islice(reversed(clicks.values()), limit) if clicks else ()

    def passed_over(self, need: Need) -> dict[str, float]:
        """The results that were just now skipped for a lower one, each with how related that search was."""
        skipped: dict[str, float] = {}
        for report in islice(reversed(self._reports.values()), JUST_NOW):
            if relatedness := need.relatedness(report):
                opened = {visit.id for visit in report.visits}
                last = max((place for place, document in enumerate(report.shown) if document in opened), default=0)
                for document in report.shown[:last]:
                    if document not in opened:
                        skipped[document] = max(relatedness, skipped.get(document, 0))
        return skipped

    def read_for(self, need: Need, limit: int = 20) -> list[Read]:
        """The documents that were lately opened for searches like this one, newest first."""
        found: dict[str, tuple[Visit, float]] = {}
        for report in islice(reversed(self._reports.values()), RECENT):
            if len(found) < limit and (relatedness := need.relatedness(report)):
                for visit in reversed(report.visits):
                    found.setdefault(visit.id, (visit, relatedness))
        if not found:
            return []
        chosen = list(found.values())[:limit]
        closeness = self.model.closeness([visit for visit, _ in chosen], need.task).tolist()
        return [Read(visit, close, related) for (visit, related), close in zip(chosen, closeness, strict=True)]
