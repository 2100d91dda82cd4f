"""What "My data" shows: the records, the fitted model and the next contribution, as plain JSON values."""

from typing import Any

import numpy as np

from geometry.behaviour.reading import TRACED
from peer.behaviour.behaviour import Behaviour
from peer.behaviour.history import VISITS_TO_TRAVEL, Model
from peer.text.query import terms_of
from peer.text.words import TOKEN, words_of
from protocol.behaviour import EVERYTHING, FEATURES, UNIT, task_pool
from protocol.policy import Policy
from storage.visits import Report

ERASE_NOTE = "Sums that were already contributed stay with the group. They cannot be traced back to you."

Json = dict[str, Any]


def report_json(report: Report, model: Model) -> Json:
    closeness = model.closeness(report.visits, report.task).tolist()
    visits = [
        {"id": visit.id, "time": visit.time, "title": visit.title, "snippet": visit.snippet, "closeness": close}
        | {name: value for name in FEATURES if (value := getattr(visit, name)) is not None}
        for visit, close in zip(report.visits, closeness, strict=True)
    ]
    heading = {"id": report.id, "time": report.time, "query": report.query, "task": report.task}
    return heading | {"shown": report.shown, "visits": visits, "to_contribute": bool(report.owed)}


def model_json(model: Model) -> Json:
    """For each traced feature: the usual value, the range of two visits in three, and its weight in the model."""
    mean, spread = model.habits
    usual, low, high = np.maximum(np.expm1([mean, mean - spread, mean + spread]), 0).tolist()
    features = zip(FEATURES[:TRACED], usual, low, high, model.direction().tolist(), strict=True)
    return {
        "visits": model.size,
        "personal": model.size >= VISITS_TO_TRAVEL,
        "features": [dict(zip(("name", "usual", "low", "high", "weight"), each, strict=True)) for each in features],
        "travels": model.travelling(),
    }


def pending_json(behaviour: Behaviour, policy: Policy) -> list[Json]:
    """Every vote that would be sent now. `about` and `title` are looked up for the reader, and are not sent."""
    votes = behaviour.outbox.pending(policy)
    reports = behaviour.visits.reports() if votes else []
    words = {word.text for report in reports for token in TOKEN.findall(report.query) for word in words_of(token)}
    about = {term: word for word in sorted(words) for term in terms_of(word, policy.languages)}
    about |= {task_pool(task): f"task: {task}" for task in policy.tasks} | {EVERYTHING: "any search"}
    titles = {visit.id: visit.title for report in reports for visit in report.visits}
    return [
        {
            "pool": f"{vote.pool:016x}",
            "about": about.get(vote.pool, ""),
            "document": vote.document,
            "title": titles.get(vote.document, ""),
            "expected": vote.expected / UNIT,
            "opened": vote.features is not None,
            "features": {name: value / UNIT for name, value in (vote.features or {}).items()},
        }
        for vote in votes
    ]
