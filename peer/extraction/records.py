"""Reads JSON Lines files of records, such as a catalogue export."""

import json
import re
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import msgspec

from peer.extraction import limits
from peer.extraction.cleaning import clean, one_line
from peer.extraction.dates import date_of
from peer.extraction.decoding import decode, encoding_of
from peer.extraction.result import Skip, Unreadable
from protocol.content import Content, Page

_BATCH = limits.MB
_OVERHEAD = 100
_SAMPLE = 2**16
_WHOLE_RECORD = re.compile(r'\s*\{.*"_id"')
_ADVICE = 'Write each record on one line, as a JSON object with "_id", "title" and "text".'


class _Record(msgspec.Struct, gc=False):
    id: str | int | float = msgspec.field(name="_id")
    title: Any = ""
    text: Any = ""
    url: Any = None
    author: Any = None
    date: Any = None


_decode = msgspec.json.Decoder(_Record).decode


def read_records(path: Path) -> Iterator[list[Content | Skip]]:
    """Streams the records in batches of about 1 MB. A bad line gives a skip that names it."""
    with path.open("rb") as stream:
        yield from record_batches(stream)


def record_batches(stream: IO[bytes]) -> Iterator[list[Content | Skip]]:
    batch: list[Content | Skip] = []
    size = undated = 0
    first_undated = (0, "")
    for number, line in _records(_lines(stream)):
        try:
            for record in _parse(line):
                batch.append(content := _content(record))
                if record.date and content.date is None:
                    first_undated = first_undated if undated else (number, one_line(str(record.date))[:40])
                    undated += 1
        except Unreadable as error:
            batch.append(Skip(error.skip.reason, f"line {number}", error.skip.detail, _ADVICE))
        size += len(line) + _OVERHEAD
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if undated:
        detail = f'the date "{first_undated[1]}" is unclear; records indexed without their date: {undated:,}'
        batch.append(Skip("unsupported", f"line {first_undated[0]}", detail, "Write dates like 2024-01-31."))
    if batch:
        yield batch


def _records(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number. A record that was printed over several lines, indented, is put on its first."""
    first, indent, size, held = 0, "", 0, list[str]()
    for number, line in enumerate(lines, 1):
        if held:
            rest = line.removeprefix(indent)
            closes, inside = rest[:1] == "}", rest[:1].isspace() and not _WHOLE_RECORD.match(rest)
            if (inside or closes) and size <= limits.RECORD:
                held.append(line)
                size += len(line)
            if not inside:
                yield first, "".join(held)
                held = []
            if inside or closes:
                continue
        if line[-2:] == "{\n" and not line[:-2].strip():
            first, indent, size, held = number, line[:-2], 0, [line]
        else:
            yield number, line
    if held:
        yield first, "".join(held)


def _lines(stream: IO[bytes]) -> Iterator[str]:
    """No line is held whole if it is over the limit."""
    encoding = encoding_of(stream.read(_SAMPLE)) or "utf-8"
    stream.seek(0)
    text = TextIOWrapper(stream, encoding, "surrogateescape" if encoding == "utf-8" else "replace")
    try:
        while line := text.readline(limits.RECORD + 1):
            yield line
            while line and line[-1] != "\n":
                line = text.readline(_BATCH)
    finally:
        if not stream.closed:
            text.detach()


def _parse(line: str) -> list[_Record]:
    if len(line) > limits.RECORD:
        raise Unreadable("too large", f"it is over the limit of {limits.RECORD // limits.MB} MB")
    try:
        return [_decode(line)]
    except (ValueError, RecursionError):
        return _parse_leniently(line)


def _parse_leniently(line: str) -> list[_Record]:
    """Allows what exports hold though JSON Lines does not: NaN, raw tabs, half an emoji, an array round the records."""
    line = decode(line.encode(errors="surrogateescape")).strip().strip("\ufeff\x1a\x00,")
    if line in ("", "[", "]"):
        return []
    try:
        fields = json.loads(line, strict=False, parse_constant=lambda _: None)
        return [msgspec.convert(one, _Record) for one in (fields if isinstance(fields, list) else [fields])]
    except json.JSONDecodeError as error:
        raise Unreadable("damaged", f"it is not JSON ({error.msg.lower()}, column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise Unreadable("damaged", one_line(str(error))) from error


def _content(record: _Record) -> Content:
    # A spreadsheet or a data frame turns the id 7 into 7.0.
    key = record.id.strip() if type(record.id) is str else str(record.id).removesuffix(".0")
    if not key:
        raise Unreadable("damaged", "its `_id` is empty")
    text = record.text if type(record.text) is str else _words(record.text, "\n\n")
    content = Content([Page(clean(text))], "record", key if key.isprintable() else one_line(key))
    if record.title != "":
        content.title = one_line(_words(record.title, "; "))
    if record.author:
        content.author = one_line(_words(record.author, "; "))
    if record.url:
        content.url = one_line(_words(record.url[0] if isinstance(record.url, list) else record.url, ""))
    if record.date:
        content.date = _date(record.date)
    return content


def _words(value: Any, separator: str, depth: int = 0) -> str:
    if type(value) is str:
        return value
    if isinstance(value, dict):
        value, separator = list(value.values()), " "
    if isinstance(value, list):
        if depth > limits.NESTING:
            raise Unreadable("too large", f"a field is nested more than {limits.NESTING} deep")
        return separator.join(filter(None, (_words(part, separator, depth + 1) for part in value)))
    return "" if value is None else str(value)


def _date(value: Any) -> int | None:
    """A number is a year, a date such as 20240131, or the seconds or milliseconds since 1970, by its size."""
    if not isinstance(value, int | float):
        return date_of(_words(value, "-"))
    if not -1e14 < value < 1e14:
        return None
    if 0 < value < 1e8:
        return date_of(str(int(value)))
    return int(value if abs(value) < 1e11 else value / 1000)
