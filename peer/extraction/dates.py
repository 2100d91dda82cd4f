"""Reads the dates that files and records carry, as seconds since 1970. One without a time zone counts as UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR_FIRST = re.compile(r"(?:D:|[\[c© .]*)(\d{4})(?:[-/.](\d\d?)\b(?:[-/.](\d\d?))?|(\d\d)(\d\d)?\d*)?(?!\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(?:(\d\d?)\2 ?)?(\d{4})\b")
_MONTH_NAME = re.compile(rf"\b({'|'.join(_MONTHS)})[a-z]*", re.IGNORECASE)
_YEAR = re.compile(r"\b\d{4}\b")
_DAY = re.compile(r"\b(\d\d?)(?:st|nd|rd|th)?\b(?!:)")


def date_of(text: str | None) -> int | None:
    """A partial date counts as its first day. None if it is no date, or is ambiguous like 01/02/2024."""
    if not (text := (text or "").strip()[:100]):
        return None
    with suppress(ValueError):
        return seconds(datetime.fromisoformat(text))
    with suppress(ValueError, OverflowError):
        if ":" in text and _MONTH_NAME.search(text):
            from email.utils import parsedate_to_datetime

            return seconds(parsedate_to_datetime(text))
    with suppress(ValueError):
        if day := _day_of(text):
            return seconds(datetime(*day))
    return None


def seconds(moment: datetime) -> int:
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


def _day_of(text: str) -> tuple[int, int, int] | None:
    if (month := _MONTH_NAME.search(text)) and (year := _YEAR.search(text)):
        day = _DAY.search(text)
        return int(year[0]), _MONTHS.index(month[1].lower()) + 1, int(day[1]) if day else 1
    if found := _YEAR_FIRST.match(text):
        return int(found[1]), int(found[2] or found[4] or 1), int(found[3] or found[5] or 1)
    if found := _YEAR_LAST.match(text):
        if not found[3]:
            return int(found[4]), int(found[1]), 1
        first, second = int(found[1]), int(found[3])
        # Wherever dates are written with points, the day comes first.
        if found[2] == "." or first > 12 or first == second:
            return int(found[4]), second, first
        if second > 12:
            return int(found[4]), first, second
    return None
