"""Reads click logs: one JSON record a line, either plain clicks or User Behavior Insights (UBI) records."""

import json
from collections import ChainMap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from peer.behaviour.log_lines import Record, record_of, seconds, text
from peer.behaviour.ubi_records import Asked, is_ubi, read_ubi
from peer.map.clicks import Click
from protocol.errors import BadInput

MOST_CLICKS = 1_000_000
MOST_LINE_CHARACTERS = 4_000_000
_FORMAT = 'each line should be a JSON object with "user", "time", "query" and "doc", or a UBI query or event'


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
            if (record := record_of(line)) is not None:
                _add(file, record)
        except ValueError as error:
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


def _add(file: _File, record: Record) -> None:
    if not is_ubi(record):
        file.clicks.append((_plain_click(record), ""))
    elif isinstance(found := read_ubi(record), Asked):
        file.searches[found.query_id] = found.query, found.user
    elif found:
        words = "\n".join(filter(None, (found.title, found.description)))
        click = Click(found.user, found.time, found.query, found.document, words, found.session)
        file.clicks.append((click, found.query_id))


def _plain_click(record: Record) -> Click:
    if missing := [name for name in ("user", "time", "doc") if record.get(name) is None]:
        raise ValueError(f'"{missing[0]}" is missing')
    user, query, doc, words, session = (text(record, name) for name in ("user", "query", "doc", "text", "session"))
    return Click(user, seconds(record["time"]), query, doc, words, session)


def _joined(click: Click, search: str, query: str, client: str) -> Click:
    """Clicks by nobody in particular are kept apart by search, lest strangers make one stream."""
    return msgspec.structs.replace(click, user=click.user or client or search, query=click.query or query)
