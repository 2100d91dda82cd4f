"""The history as User Behavior Insights 1.3 records, one a line: each query, followed by its click events."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field, structs

from peer.behaviour.feedback import Feedback, Searched, report_of
from peer.text.query import parse
from protocol.behaviour import FEATURES
from protocol.errors import BadInput
from protocol.message import Name
from protocol.search import MAX_DEPTH, Query
from storage.visits import Reading, Report, Visit

_OPENING = ("click", "click_through", "view", "watch")


def _timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")


def export(reports: Iterable[Report]) -> Iterator[bytes]:
    for report in reports:
        common = {"application": "spina", "client_id": "me", "query_id": report.id, "user_query": report.query}
        query = {
            "timestamp": _timestamp(report.time),
            "query_attributes": {"task": report.task} if report.task else {},
            "query_response_hit_ids": report.shown,
        }
        for record in (query, *(_click(report, visit) for visit in report.visits)):
            yield msgspec.json.encode(common | record) + b"\n"


def _click(report: Report, visit: Visit) -> dict[str, Any]:
    """UBI requires a position, so a visit that came from no result list has the ordinal 0."""
    attributes = {
        "object": {"object_id": visit.id, "title": visit.title, "description": visit.snippet, "vector": visit.vector},
        "position": {"ordinal": report.shown.index(visit.id) + 1 if visit.id in report.shown else 0},
        "reading": {name: value for name in FEATURES if (value := getattr(visit, name)) is not None},
    }
    return {"action_name": "click", "timestamp": _timestamp(visit.time), "event_attributes": attributes}


class _Object(Struct):
    object_id: Name | int = ""
    title: str | None = None
    description: str | None = None
    vector: bytes = b""


class _Attributes(Struct):
    object: _Object = field(default_factory=_Object)
    reading: dict[str, Any] = {}
    task: Name = ""


class _Record(Struct):
    """A query, or an event if it has an `action_name`."""

    action_name: str | None = None
    query_id: Name | None = None
    user_query: str | None = None
    timestamp: datetime | None = None
    query_attributes: _Attributes | None = None
    query_response_hit_ids: Annotated[list[Name], Meta(max_length=MAX_DEPTH)] | None = None
    event_attributes: _Attributes | None = None

    @property
    def time(self) -> float:
        moment = self.timestamp
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else math.inf


def read(text: str, languages: tuple[str, ...], now: float) -> list[Report]:
    """Records may come in any order. Events other than the opening of a result are left out."""
    searches: dict[str, list[_Record]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                record = msgspec.json.decode(line, type=_Record)
                if record.action_name is None and record.user_query is None:
                    raise ValueError("it has neither a user_query nor an action_name")
                _reading(record)
            except (ValueError, RecursionError) as error:
                raise BadInput(f"line {number}: {error}; give UBI queries and events, one JSON object a line") from None
            if record.action_name is None or _reading(record):
                searches.setdefault(record.query_id or f"{record.time}", []).append(record)
    return [_report(key, records, languages, now) for key, records in searches.items()]


def _reading(record: _Record) -> Reading | None:
    attributes = record.event_attributes
    if record.action_name not in _OPENING or not attributes or attributes.object.object_id == "":
        return None
    return msgspec.convert(attributes.reading | {"id": str(attributes.object.object_id)}, Reading)


def _report(key: str, records: list[_Record], languages: tuple[str, ...], now: float) -> Report:
    first = next((record for record in records if record.action_name is None), records[0])
    text, task = first.user_query or "", first.query_attributes.task if first.query_attributes else ""
    try:
        query = parse(text, languages)
    except BadInput:
        query = Query()  # another engine's syntax: the visits still shape the reading model
    feedback = Feedback(text, "local", task, key, first.query_response_hit_ids or [])
    report = report_of(feedback, Searched(query), None, min(now, *(record.time for record in records)))
    visits = {}
    for record in records:
        if record.event_attributes and (reading := _reading(record)):
            result = record.event_attributes.object
            visits[reading.id] = Visit(
                **structs.asdict(reading),
                time=min(record.time, now),
                title=result.title or "",
                snippet=result.description or "",
                vector=result.vector,
            )
    report.visits = list(visits.values())
    return report
