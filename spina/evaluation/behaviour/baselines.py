"""What the behaviour ranking is measured against: simple counts, the papers' literal formula, and a joint subspace."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from geometry.arrays import Floats
from geometry.behaviour import places, reading
from peer.behaviour.history import matrix
from protocol.search import Candidate, Stage
from spina.evaluation.behaviour.log import Page
from spina.evaluation.behaviour.replay import MONTH, Search
from ultrapeer.features.ranking import evidence_on


def _raw(pages: Sequence[Page]) -> Floats:
    """For every row: whether it was opened, and then its traced features as they were logged."""
    raw = np.zeros((sum(len(page.rows) for page in pages), 1 + reading.TRACED))
    for page in pages:
        raw[list(page.readings), 0] = 1
        raw[list(page.readings), 1:] = np.nan_to_num(matrix(list(page.readings.values()))[:, : reading.TRACED])
    return raw


def _literal(visits: Floats) -> Floats:
    """The squared cosine with the first eigenvector of AᵀA."""
    first = np.linalg.eigh(visits.T @ visits)[1][:, -1]
    cosines: Floats = (visits @ first) ** 2 / np.maximum((visits * visits).sum(axis=1), 1e-12)
    return cosines.round(9)


def page_baselines(pages: Sequence[Page]) -> dict[str, Floats]:
    """From the other users' rows for the same task, with no minimum of contributors."""
    raw = _raw(pages)
    totals: dict[tuple[str, ...], Floats] = defaultdict(lambda: np.zeros(raw.shape[1]))
    for page in pages:
        for row, document in zip(page.rows, page.documents, strict=True):
            totals[page.task, document] += raw[row]
            totals[page.task, document, page.user] += raw[row]
    others, literal = np.zeros_like(raw), np.zeros(len(raw))
    for page in pages:
        sums = [totals[page.task, document] - totals[page.task, document, page.user] for document in page.documents]
        others[page.rows] = np.round(sums, 6)
        literal[page.rows] = _literal(others[page.rows])
    return {
        "engine": np.zeros(len(raw)),
        "click count": others[:, 0],
        "total display time": others[:, 1],
        "literal formula": literal,
    }


def visit_baselines(pages: Sequence[Page]) -> dict[str, Floats]:
    raw = _raw(pages)
    visits: dict[tuple[str, str], list[int]] = defaultdict(list)
    for page in pages:
        visits[page.user, page.task] += list(page.readings)
    literal = np.zeros(len(raw))
    for rows in visits.values():
        literal[rows] = _literal(raw[rows, 1:])
    return {"display time": raw[:, 1], "literal formula": literal}


def joint(search: Search) -> list[Stage]:
    """All sources as features of one vector, scored against one subspace that is fitted to the page's candidates.

    The features are the group's opening, its reading under the asker's and its own model, the asker's own reading,
    and the text order. The eigenvector captures how they vary together.
    """

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        size = len(candidates)
        features = np.zeros((size, 5))
        if evidence := evidence_on(candidates, search.read, search.weights, MONTH):
            models = search.history.model.direction(search.task), reading.direction(evidence.states(), evidence.opened)
            features[:, 0] = np.log((evidence.opened + 1) / (places.due_opens(evidence) + 1))
            features[:, 1:3] = np.transpose([reading.trace(evidence.states(), model) for model in models])
        features[:, 3] = [candidate.lift for candidate in candidates]
        features[:, 4] = places.worth(size)
        spread = np.maximum(features.std(axis=0), 1e-6)
        states = np.clip((features - features.mean(axis=0)) / spread, -reading.CLIP, reading.CLIP)
        prior = reading.PRIOR_VISITS * (0.5 + 0.5 * np.eye(features.shape[1]))
        traces = reading.trace(states, reading.oriented(states.T @ states + prior))
        for candidate, trace in zip(candidates, traces.tolist(), strict=True):
            candidate.score = trace
        return sorted(candidates, key=lambda candidate: -candidate.score)

    return [search.own(alone=True), stage]
