"""One line of a JSON Lines log, as other programs write it. Whatever cannot be read raises ValueError."""

import json
import math
from datetime import UTC, datetime
from typing import Any

KEPT_CHARACTERS = 1000
_MILLISECONDS_FROM = 1e11
"""As seconds, this would be the year 5138."""

Record = dict[str, Any]


def record_of(line: str) -> Record | None:
    """A search engine's export wraps each record, and puts action lines, which give None, between them."""
    try:
        record = json.loads(line, strict=False, parse_constant=lambda _: None)
    except (json.JSONDecodeError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise ValueError("it is not a JSON object")
    return None if record.keys() in ({"index"}, {"create"}) else part(record, "_source") or record


def part(record: Record, name: str) -> Record:
    return found if isinstance(found := record.get(name), dict) else {}


def text(record: Record, name: str) -> str:
    value = record.get(name)
    if isinstance(value, dict | list):
        raise ValueError(f'"{name}" is not text')
    # A snippet that was cut to length may end in half an emoji.
    return "" if value is None else str(value).strip()[:KEPT_CHARACTERS].encode(errors="ignore").decode()


def seconds(value: object) -> float:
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
