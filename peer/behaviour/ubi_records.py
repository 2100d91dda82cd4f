"""Reads User Behavior Insights (UBI) 1.3 records: queries, and the events in which a result was opened."""

import re
from typing import NamedTuple

import msgspec

from peer.behaviour.log_lines import Record, part, seconds, text
from protocol.search import MAX_DEPTH

_OPENING = re.compile(r"click|^(view|watch)$", re.IGNORECASE)


class Asked(NamedTuple):
    query_id: str
    query: str
    user: str
    time: float | None
    task: str
    shown: list[str]


class Opened(NamedTuple):
    """`attributes` are the event's own, where an application keeps what UBI has no field for."""

    query_id: str
    query: str
    user: str
    time: float
    session: str
    document: str
    title: str
    description: str
    attributes: Record


def is_ubi(record: Record) -> bool:
    return "action_name" in record or "user_query" in record


def read_ubi(record: Record) -> Asked | Opened | None:
    """None for any other event."""
    return _opened(record) if text(record, "action_name") else _asked(record)


def _asked(query: Record) -> Asked:
    time, shown = query.get("timestamp"), msgspec.convert(query.get("query_response_hit_ids") or [], list[str | int])
    return Asked(
        *_common(query),
        time=None if time is None else seconds(time),
        task=text(part(query, "query_attributes"), "task"),
        shown=list(map(str, shown[:MAX_DEPTH])),
    )


def _opened(event: Record) -> Opened | None:
    attributes = part(event, "event_attributes")
    result = part(attributes, "object")
    if not _OPENING.search(text(event, "action_name")) or not (document := text(result, "object_id")):
        return None
    details = {name: value for name, value in (part(result, "object_detail") | result).items() if type(value) is str}
    return Opened(
        *_common(event),
        time=seconds(event.get("timestamp")),
        session=text(event, "session_id"),
        document=document,
        title=text(details, "title") or text(details, "name"),
        description=text(details, "description"),
        attributes=attributes,
    )


def _common(record: Record) -> tuple[str, str, str]:
    user = text(record, "client_id") or text(record, "user_id") or text(record, "session_id")
    return text(record, "query_id"), text(record, "user_query"), user
