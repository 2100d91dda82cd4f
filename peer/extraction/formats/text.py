"""Plain text, which includes source code, CSV and any file of unknown type that turns out to be text."""

import json
import re
from itertools import chain

from peer.extraction import limits
from peer.extraction.records import record_batches
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page

_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')


def read(source: Source) -> Found:
    yield Content([Page(source.text(limits.PLAIN))], source.kind)


def read_json(source: Source) -> Found:
    """Escapes are undone, because they would hide or join words."""
    yield Content(
        [Page(_ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), source.text(limits.PLAIN)))], source.kind
    )


def read_lines(source: Source) -> Found:
    """JSON Lines are records if most of the first ones have an id and some words, and otherwise text."""
    source.require_text()
    batches = record_batches(source.stream)
    first = next(batches, [])
    if 2 * sum(isinstance(found, Content) and bool(found.title or found.pages[0].text) for found in first) >= (
        len(first) or 1
    ):
        yield from chain(first, chain.from_iterable(batches))
    else:
        yield from read_json(source)
