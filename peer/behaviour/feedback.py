"""From the feedback that the web app or a script posts to the report that is kept."""

import secrets
from collections.abc import Callable, Mapping
from hashlib import sha256
from itertools import compress
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct, structs

from peer.behaviour.history import terms_in
from protocol.message import Name
from protocol.search import MAX_DEPTH, RERANK_DEPTH, Candidate, Description, Query, Statistics
from storage.visits import Reading, Report, Visit

IsShared = Callable[[str], bool]
"""True of another member's id, and of an own id only while that document is shared."""


class Feedback(Struct):
    query: Annotated[str, Meta(max_length=20_000)] = ""
    scope: Literal["local", "network"] = "local"
    task: Name | None = None
    report_id: Name | None = None
    shown: Annotated[list[Name], Meta(max_length=MAX_DEPTH)] = []
    visits: Annotated[list[Reading], Meta(max_length=MAX_DEPTH)] = []

    def __post_init__(self) -> None:
        # UBI, which the history is exported as, allows no longer ids.
        if self.report_id and len(self.report_id) > 100:
            self.report_id = sha256(self.report_id.encode()).hexdigest()


class Searched(NamedTuple):
    """What the peer knows of the search that some feedback is about. `statistics` are the network's alone."""

    query: Query
    candidates: Mapping[str, Candidate] = {}
    descriptions: Mapping[str, Description] = {}
    statistics: Statistics | None = None


def report_of(feedback: Feedback, searched: Searched, earlier: Report | None, now: float) -> Report:
    """The latest form of a report wins, but keeps the times and the texts that its earlier form had."""
    before = {visit.id: visit for visit in earlier.visits} if earlier else {}
    visits = {}
    for reading in feedback.visits:
        visit = structs.replace(before.get(reading.id) or Visit(id=reading.id, time=now), **structs.asdict(reading))
        if description := searched.descriptions.get(reading.id):
            visit.title = visit.title or description.title or description.name
            visit.snippet = visit.snippet or description.snippet.text
        if candidate := searched.candidates.get(reading.id):
            visit.vector, visit.type = candidate.vector or visit.vector, candidate.type or visit.type
            visit.folder, visit.date = candidate.folder or visit.folder, candidate.date
        visits[reading.id] = visit
    return Report(
        feedback.report_id or secrets.token_hex(16),
        earlier.time if earlier else now,
        feedback.query,
        feedback.task or "",
        terms_in(searched.query),
        list(dict.fromkeys(feedback.shown)),
        list(visits.values()),
        updated=now,
    )


def places(report: Report) -> dict[str, int]:
    """Where each result stood, from 1. One that was opened was seen, whether or not `shown` says so."""
    documents = dict.fromkeys([*report.shown, *(visit.id for visit in report.visits)])
    return {document: place for place, document in enumerate(documents, 1) if place <= RERANK_DEPTH}


def owe(report: Report, searched: Searched, earlier: Report | None, is_shared: IsShared) -> None:
    """Mark for contribution the shared results that are newly shown or newly opened."""
    earlier = earlier or Report("", 0)
    seen = places(earlier).keys() - earlier.owed.keys()
    newly_opened = {visit.id for visit in report.visits} - {visit.id for visit in earlier.visits}
    for document in filter(is_shared, places(report)):
        if document not in seen or document in newly_opened:
            # Members may be shown different copies of one content, and must still meet in one cell.
            copies = searched.candidates[document].ids if document in searched.candidates else []
            report.owed[document] = min([document, *filter(is_shared, copies)])
    stems = [term for term, _ in searched.query.terms]
    report.stems = list(compress(stems, searched.statistics.frequencies)) if searched.statistics else stems
