"""Exports and imports the history as UBI records, one a line: each query, followed by its click events."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

import msgspec

from peer.behaviour.feedback import Feedback, Searched, report_of
from peer.behaviour.log_lines import part, record_of
from peer.behaviour.ubi_records import Asked, Opened, is_ubi, read_ubi
from peer.text.query import parse
from protocol.behaviour import FEATURES
from protocol.errors import BadInput
from protocol.search import Query
from storage.visits import Report, Visit

_OF_THE_DOCUMENT = ("vector", "type", "folder", "date")
"""What content feedback needs of a document that was read."""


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
        "object": {"object_id": visit.id, "title": visit.title, "description": visit.snippet},
        "document": {name: value for name in _OF_THE_DOCUMENT if (value := getattr(visit, name))},
        "position": {"ordinal": report.shown.index(visit.id) + 1 if visit.id in report.shown else 0},
        "reading": {name: value for name in FEATURES if (value := getattr(visit, name)) is not None},
    }
    return {"action_name": "click", "timestamp": _timestamp(visit.time), "event_attributes": attributes}


def read(text: str, languages: tuple[str, ...], now: float) -> list[Report]:
    """Records may come in any order. One with no `query_id` is a report of its own."""
    searches: dict[str, Asked] = {}
    visits: dict[str, list[Visit]] = defaultdict(list)
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if not (found := _parsed(line)):
                continue
            key = found.query_id or f"{found.time} {found.query}"
            if isinstance(found, Asked):
                searches[key] = found
            else:
                searches.setdefault(key, Asked(key, found.query, found.user, None, "", []))
                visits[key].append(_visit(found, now))
        except ValueError as error:
            raise BadInput(f"line {number}: {error}; give UBI queries and events, one JSON object a line") from None
    return [_report(key, asked, visits[key], languages, now) for key, asked in searches.items()]


def _parsed(line: str) -> Asked | Opened | None:
    if not line.strip() or (record := record_of(line)) is None:
        return None
    if not is_ubi(record):
        raise ValueError("it has neither a user_query nor an action_name")
    return read_ubi(record)


def _visit(click: Opened, now: float) -> Visit:
    ours = part(click.attributes, "reading") | part(click.attributes, "document")
    usual = {"id": click.document, "time": min(click.time, now), "title": click.title, "snippet": click.description}
    return msgspec.convert(ours | usual, Visit)


def _report(key: str, asked: Asked, visits: list[Visit], languages: tuple[str, ...], now: float) -> Report:
    try:
        query = parse(asked.query, languages)
    except BadInput:
        query = Query()  # another engine's syntax: the visits still shape the reading model
    time = min([now if asked.time is None else min(asked.time, now), *(visit.time for visit in visits)])
    report = report_of(Feedback(asked.query, "local", asked.task, key, asked.shown), Searched(query), None, time)
    report.visits = list({visit.id: visit for visit in visits}.values())
    return report
