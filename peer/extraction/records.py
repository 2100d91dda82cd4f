"""Reads JSON Lines files of records, such as a catalogue export."""

from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import msgspec

from peer.extraction import limits
from peer.extraction.cleaning import clean, date_of, one_line
from peer.extraction.decoding import encoding_of
from peer.extraction.result import Skip
from protocol.content import Content, Page

_BATCH = 4 * limits.MB
_ADVICE = 'Write each record on one line, as a JSON object with "_id", "title" and "text".'


class _Record(msgspec.Struct, gc=False):
    id: str | int | float = msgspec.field(name="_id")
    title: Any = None
    text: Any = None
    url: Any = None
    author: Any = None
    date: Any = None


_decode = msgspec.json.Decoder(_Record).decode


def read_records(path: Path) -> Iterator[list[Content | Skip]]:
    """Streams the records in batches of about 4 MB. A bad line gives a skip that names it."""
    with path.open("rb") as stream:
        yield from record_batches(stream)


def record_batches(stream: IO[bytes]) -> Iterator[list[Content | Skip]]:
    encoding = encoding_of(stream.read(65536))
    stream.seek(0)
    lines = TextIOWrapper(stream, encoding if encoding != "ascii" else "utf-8", "replace")
    number = 0
    while chunk := lines.readlines(_BATCH):
        batch: list[Content | Skip] = []
        for line in chunk:
            number += 1
            if line := line.strip("\ufeff \t\n"):
                try:
                    r = _decode(line)
                    batch.append(
                        Content(
                            [Page(clean(str(r.text or "")))],
                            "record",
                            str(r.id),
                            one_line(str(r.title or "")),
                            date=date_of(r.date and str(r.date)),
                        )
                    )
                except msgspec.DecodeError as error:
                    batch.append(Skip("damaged", f"line {number}", str(error), _ADVICE))
        yield batch
