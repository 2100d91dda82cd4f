"""Reads click logs: one JSON record a line, either plain clicks or User Behavior Insights (UBI) records."""

import json
import math
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from peer.map.clicks import Click
from protocol.errors import BadInput

MOST_CLICKS = 1_000_000
MOST_LINE_CHARACTERS = 4_000_000
_KEPT_CHARACTERS = 1000
_MILLISECONDS_FROM = 1e11
"""As seconds, this would be the year 5138."""
_CLICK_ACTION = re.compile(r"click|^(view|watch)$", re.IGNORECASE)
_FORMAT = 'each line should be a JSON object with "user", "time", "query" and "doc", or a UBI query or event'

Record = dict[str, Any]


class Log(NamedTuple):
    name: str
    clicks: list[Click]


class _File(NamedTuple):
    """Clicks, each with its UBI query id, and for each such id the query and its client."""

    path: Path
    clicks: list[tuple[Click, str]]
    searches: dict[str, tuple[str, str]]


def read_logs(paths: Sequence[Path]) -> list[Log]:
    """A log for each file that holds clicks. A file of UBI queries alone gives the other files their queries."""
    files: list[_File] = []
    for path in paths:
        files.append(_read(path, MOST_CLICKS - sum(len(file.clicks) for file in files)))
    logs, companions = [file for file in files if file.clicks], [file.searches for file in files if not file.clicks]
    for file in files:
        if not file.clicks and not (file.searches and logs):
            raise BadInput(f"{file.path} holds no clicks; {_FORMAT}, and UBI queries need their click events")
    distinct_names = len({log.path.name for log in logs}) == len(logs)
    found = []
    for number, log in enumerate(logs):
        # Two set-ups may use the same ids, so the nth file of queries is asked first about the nth log.
        searches = ChainMap(log.searches, *companions[number : number + 1], *companions)
        clicks = [_joined(click, key, *searches.get(key, ("", ""))) if key else click for click, key in log.clicks]
        found.append(Log(log.path.name if distinct_names else str(log.path), clicks))
    return found


def _read(path: Path, room: int) -> _File:
    file = _File(path, [], {})
    for number, line in _lines(path):
        try:
            record = _record(line)
            if "action_name" in record:
                file.clicks.extend(_ubi_click(record))
            elif "user_query" in record:
                file.searches[_text(record, "query_id")] = _text(record, "user_query"), _text(record, "client_id")
            elif record.keys() not in ({"index"}, {"create"}):  # the action lines of a bulk export
                file.clicks.append((_plain_click(record), ""))
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path}, line {number}: {error}; {_FORMAT}") from error
        if len(file.clicks) > room or len(file.searches) > 3 * MOST_CLICKS:
            raise BadInput(f"{path} takes the map past its limit of {MOST_CLICKS:,} clicks; map a shorter period")
    return file


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        for number, line in enumerate(iter(lambda: file.readline(MOST_LINE_CHARACTERS), ""), 1):
            if len(line) == MOST_LINE_CHARACTERS:
                raise BadInput(f"{path}, line {number} is over {MOST_LINE_CHARACTERS:,} characters long; {_FORMAT}")
            if not line.isspace():
                yield number, line


def _record(line: str) -> Record:
    record = msgspec.json.decode(line, type=Record)
    return _part(record, "_source") or record


def _plain_click(record: Record) -> Click:
    if missing := [name for name in ("user", "time", "query", "doc") if record.get(name) is None]:
        raise ValueError(f'"{missing[0]}" is missing')
    user, query, doc, text, session = (_text(record, name) for name in ("user", "query", "doc", "text", "session"))
    return Click(user, _seconds(record["time"]), query, doc, text, session)


def _ubi_click(event: Record) -> list[tuple[Click, str]]:
    """The click and its query's id, if this event is a click on a result."""
    result = _part(_part(event, "event_attributes"), "object")
    if not _CLICK_ACTION.search(_text(event, "action_name")) or not (doc := _text(result, "object_id")):
        return []
    details = _part(result, "object_detail") | result
    fields = (details.get(name) for name in ("title", "name", "description"))
    text = "\n".join(field for field in fields if isinstance(field, str) and field)[:_KEPT_CHARACTERS]
    user = _text(event, "client_id") or _text(event, "user_id") or _text(event, "session_id")
    time, query = _seconds(event.get("timestamp")), _text(event, "user_query")
    return [(Click(user, time, query, doc, text, _text(event, "session_id")), _text(event, "query_id"))]


def _joined(click: Click, search: str, query: str, client: str) -> Click:
    """Clicks by nobody in particular are kept apart by search, lest strangers make one stream."""
    return msgspec.structs.replace(click, user=click.user or client or search, query=click.query or query)


def _part(record: Record, name: str) -> Record:
    return part if isinstance(part := record.get(name), dict) else {}


def _text(record: Record, name: str) -> str:
    value = record.get(name)
    if isinstance(value, dict | list):
        raise ValueError(f'"{name}" is not text')
    return "" if value is None else str(value).strip()[:_KEPT_CHARACTERS]


def _seconds(value: object) -> float:
    """From seconds, milliseconds since 1970, or ISO 8601, which is UTC unless it names a zone."""
    try:
        number = float(str(value))
    except ValueError:
        try:
            moment = datetime.fromisoformat(str(value).strip())
            number = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        except ValueError:
            number = math.nan
    if not math.isfinite(number):
        raise ValueError(f"the time {str(value)[:40]!r} is neither seconds nor an ISO 8601 date")
    return number / 1000 if number >= _MILLISECONDS_FROM else number
