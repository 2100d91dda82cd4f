"""Replays a log through the votes, cells and stages that serve real searches.

Each person searches in a group of the others, who have contributed all their pages, and has their own earlier pages.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from geometry.arrays import Floats
from peer.behaviour.feedback import Feedback, Searched, owe, report_of
from peer.behaviour.history import History, Need
from peer.behaviour.ranking import by_worth, own_stage, taste_of
from peer.behaviour.votes import votes_of
from protocol.behaviour import FEATURES, UNIT, Cell, Vote, cell_key
from protocol.policy import Policy
from protocol.search import Candidate, Query, Stage, Statistics
from spina.evaluation.behaviour.log import Page
from spina.evaluation.collection import as_words
from storage.ledgers import Address, Sums
from storage.visits import Report
from ultrapeer.features import cells
from ultrapeer.features.ranking import Read, group_stage, key_weights

MONTH = cells.this_month()


@dataclass
class Search:
    """One page, and all that may be known when it is ranked."""

    policy: Policy
    history: History
    query: Query
    task: str
    statistics: Statistics
    read: Read

    @property
    def weights(self) -> dict[int, float]:
        return key_weights(self.policy, self.query, self.statistics, self.task)

    def own(self, *, alone: bool) -> Stage:
        return own_stage(self.history, Need(self.query, self.task, self.statistics), alone=alone)

    def group(self, mode: Literal["pg", "gg", "default"]) -> Stage:
        return group_stage(self.read, self.weights, taste_of(self.history, mode, self.task, self.policy), MONTH)


Method = Callable[[Search], list[Stage]]

MODES: dict[str, Method] = {
    "pp": lambda search: [search.own(alone=True), by_worth],
    "pg": lambda search: [search.group("pg"), by_worth],
    "gg": lambda search: [search.group("gg"), by_worth],
    "default": lambda search: [search.group("default"), search.own(alone=False), by_worth],
}


class Replay:
    def __init__(self, pages: Sequence[Page], pooling: Literal["queries", "tasks", "everything"] = "tasks") -> None:
        """Only pooling by tasks is told the tasks."""
        self._size = sum(len(page.rows) for page in pages)
        self._policy = Policy(pooling=pooling, tasks=sorted({page.task for page in pages}))
        self._queries = {text: as_words(text, self._policy.languages) for text in {page.query for page in pages}}
        # A log has no documents, so a stem's idf comes from the distinct queries.
        self._frequencies = Counter(term for query in self._queries.values() for term, _ in query.terms)
        self._people: dict[str, list[tuple[Page, Report]]] = defaultdict(list)
        self._did: dict[str, set[str]] = defaultdict(set)
        for page in pages:
            self._people[page.user].append((page, self._report(page)))
            self._did[page.task].add(page.user)
        self._votes: dict[Address, list[tuple[str, int, Vote]]] = defaultdict(list)
        for tag, user in enumerate(self._people):
            reports = [report for _, report in self._people[user]]
            for vote in votes_of(reports, History(reports).model, self._policy, _all_shared):
                self._votes[cell_key(self._policy, vote.pool), vote.document].append((user, tag, vote))

    def _report(self, page: Page) -> Report:
        task = page.task if self._policy.pooling == "tasks" else ""
        feedback = Feedback(page.query, "network", task, None, page.documents, list(page.readings.values()))
        searched = Searched(self._queries[page.query])
        report = report_of(feedback, searched, None, 0)
        owe(report, searched, None, _all_shared)
        return report

    def visits(self) -> Floats:
        """For each opened row, how closely it was read under its reader's model. NaN elsewhere."""
        scores = np.full(self._size, np.nan)
        for pages in self._people.values():
            model = History(report for _, report in pages).model
            for page, report in pages:
                scores[list(page.readings)] = model.closeness(list(page.readings.values()), report.task)
        return scores

    def rank(self, methods: dict[str, Method], colleagues: int | None = None, seed: int = 0) -> dict[str, Floats]:
        """For each method, a score for every row. A group has only so many `colleagues`, drawn from the same task."""
        scores: dict[str, Floats] = {name: np.zeros(self._size) for name in methods}
        for page, search in self.searches(colleagues, seed):
            for name, method in methods.items():
                candidates = _ranked(page, method(search))
                scores[name][[candidate.digest for candidate in candidates]] = [c.score for c in candidates]
        return scores

    def searches(self, colleagues: int | None = None, seed: int = 0) -> Iterator[tuple[Page, Search]]:
        for user, pages in self._people.items():
            history, everyone = History(), self._group(self._people.keys() - {user})
            for page, report in pages:
                read = everyone
                if colleagues is not None:
                    others = sorted(self._did[page.task] - {user})
                    random.Random(f"{seed} {user} {page.task}").shuffle(others)
                    read = self._group(set(others[:colleagues]))
                query = self._queries[page.query]
                statistics = Statistics(len(self._queries), 0, [self._frequencies[term] for term, _ in query.terms])
                yield page, Search(self._policy, history, query, report.task, statistics, read)
                history.add(report)

    def deceived(self, page: Page, search: Search, target: int, seed: int) -> list[int]:
        """Where a result stands under the default among nine honest colleagues, and then with a tenth who lies.

        The liar votes first, claims the utmost for the target, and says that all else was passed over in first place.
        """
        others = sorted(self._did[page.task] - {page.user})
        honest = set(random.Random(seed).sample(others, min(9, len(others))))
        lies = {document: Vote(0, document, UNIT) for document in page.documents}
        lies[page.documents[target]] = Vote(0, page.documents[target], 0, dict.fromkeys(FEATURES, 10 * UNIT))
        groups = self._group(honest), self._group(honest, lies)
        rankings = (_ranked(page, MODES["default"](replace(search, read=read))) for read in groups)
        return [[candidate.digest for candidate in ranked].index(page.rows[target]) for ranked in rankings]

    def _group(self, members: set[str], lies: dict[str, Vote] | None = None) -> Read:
        """The cells that these members' votes make, each worked out when it is first read."""
        made: dict[Address, Sums] = {}

        def sums(address: Address) -> Sums:
            if address not in made:
                cell = Cell(*address)
                votes = [(tag, vote) for member, tag, vote in self._votes.get(address, ()) if member in members]
                for tag, vote in [(len(self._people), lies[cell.document]), *votes] if lies else votes:
                    cells.add(cell, [], vote, tag, MONTH, self._policy.min_contributors)
                made[address] = cell.key, cell.document, cell.used, cell.held, cell.stamp, cell.vouches
            return made[address]

        return lambda keys, documents: [sums((key, document)) for key in keys for document in documents]


def _ranked(page: Page, stages: list[Stage]) -> list[Candidate]:
    """A candidate's digest is its row in the log."""
    rows = enumerate(zip(page.rows, page.documents, strict=True))
    candidates = [Candidate(row, len(page.rows) - place, [document]) for place, (row, document) in rows]
    for stage in stages:
        candidates = stage(candidates)
    return candidates


def _all_shared(_document: str) -> bool:
    return True
