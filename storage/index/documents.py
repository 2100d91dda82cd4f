"""Reads stored documents back: their details and their text."""

import sqlite3
from collections.abc import Sequence
from itertools import groupby, starmap
from typing import NamedTuple

from msgspec import Struct

from protocol.content import Content, Page
from storage.index.schema import PASSAGE_BITS


class Document(Struct, frozen=True, gc=False):
    row: int
    id: int
    file: int
    key: str
    shelf: str
    name: str
    type: str
    title: str
    author: str
    date: int
    url: str
    size: int
    digest: int
    language: str
    passages: int
    starts: bytes


class Passage(NamedTuple):
    page: int
    label: str
    text: str


_SELECT = f"SELECT {', '.join(Document.__struct_fields__)} FROM documents"


def documents_by_id(reader: sqlite3.Connection, ids: Sequence[int]) -> list[Document]:
    return list(starmap(Document, reader.execute(f"{_SELECT} WHERE id IN ({','.join('?' * len(ids))})", ids)))


def documents_of(reader: sqlite3.Connection, file: int) -> list[Document]:
    return list(starmap(Document, reader.execute(f"{_SELECT} WHERE file = ?", (file,))))


def passages_of(reader: sqlite3.Connection, document: Document, first: int, count: int) -> list[Passage]:
    key = document.row << PASSAGE_BITS
    rows = reader.execute(
        "SELECT page, label, text FROM passages WHERE key >= ? AND key < ?",
        (key + first, key + min(first + count, document.passages)),
    )
    return list(map(Passage._make, rows))


def passages_at(reader: sqlite3.Connection, places: Sequence[tuple[Document, int]]) -> list[tuple[str, str]]:
    """The label and text of one passage of each document, which are empty if it has none."""
    keys = [(document.row << PASSAGE_BITS) + number for document, number in places]
    rows = reader.execute(f"SELECT key, label, text FROM passages WHERE key IN ({','.join('?' * len(keys))})", keys)
    found = {key: (label, text) for key, label, text in rows}
    return [found.get(key, ("", "")) for key in keys]


def content_of(reader: sqlite3.Connection, document: Document) -> Content:
    pages = groupby(passages_of(reader, document, 0, document.passages), lambda passage: passage[:2])
    return Content(
        [Page("".join(passage.text for passage in passages), label) for (_, label), passages in pages],
        document.type,
        document.key,
        document.title,
        document.author,
        document.date,
        document.url if document.type == "record" else "",
    )
