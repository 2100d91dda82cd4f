"""Reading another member's document. The reader pulls each piece, so a download never crowds out a search."""

from typing import Annotated

from msgspec import Meta, field

from protocol.message import Count, Message, Name, Request
from protocol.search import Query

CHUNK_BYTES = 256 * 1024
MAX_PASSAGES = 200


class Chunk(Message):
    """`stamp` changes when the file does, so that pieces of two versions are never joined."""

    data: bytes
    size: Count
    stamp: Name


class ReadRaw(Request[Chunk]):
    id: Name
    offset: Count = 0


class Passage(Message):
    """A piece of a document's text. `page` counts from 0, and `label` is what a reader calls that page."""

    text: str
    page: Count = 0
    label: str = ""
    highlights: list[tuple[Count, Count]] = []


class Text(Message):
    passages: list[Passage]
    total: Count


class ReadText(Request[Text]):
    id: Name
    first: Annotated[int, Meta(ge=0, le=2**20)] = 0
    count: Annotated[int, Meta(ge=1, le=MAX_PASSAGES)] = MAX_PASSAGES
    query: Query = field(default_factory=Query)
