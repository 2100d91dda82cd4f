"""Reads stored documents back: their details, their text, and the passage that best matches a query."""

import sqlite3
from collections.abc import Sequence
from itertools import groupby, starmap
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from geometry.arrays import Ints
from protocol.content import Content, Page
from protocol.search import Query
from storage.index.schema import PASSAGE_BITS
from storage.index.segment import Segment
from storage.index.shelf import Shelf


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


class PassageFinder:
    """Chooses a passage from word positions alone, so a long document costs no more than a short one."""

    def __init__(self, shelf: Shelf, query: Query) -> None:
        self._shelf = shelf
        self._query = query
        self._marks: dict[int, list[tuple[float, Ints]]] = {}

    def best(self, document: Document) -> int:
        if document.passages < 2:
            return 0
        for segment in self._shelf.segments:
            if (place := segment.place_of(document.row)) is not None:
                return self._best(segment, place, document)
        return 0

    def _best(self, segment: Segment, place: int, document: Document) -> int:
        starts = np.frombuffer(document.starts, "<u4") + segment.starts[place]
        edges = np.append(starts, segment.starts[place + 1])
        worth = np.zeros(len(starts))
        for weight, positions in self._marks_in(segment):
            before = positions.searchsorted(edges)
            counts = before[1:] - before[:-1]
            worth += weight * counts / (counts + 0.2)
        return int(worth.argmax())

    def _marks_in(self, segment: Segment) -> list[tuple[float, Ints]]:
        """The positions of each thing that the query asks for, and its weight: more for rare ones and phrases."""
        if segment.number not in self._marks:
            vocabulary = segment.vocabulary
            lists = [(1.0, segment.positions(vocabulary.starting(prefix))) for prefix in self._query.prefixes]
            for term, _ in self._query.terms:
                if forms := [segment.positions(range(entry, entry + 1)) for entry in segment.stemmed_to(term)]:
                    lists.append((1.0, np.sort(np.concatenate(forms))))
            lists += [(100.0, segment.phrase_positions(words)) for words in self._query.phrases]
            if not segment.whole:
                lists = [(boost, found[segment.alive[segment.owners(found)]]) for boost, found in lists]
            self._marks[segment.number] = [
                (boost * np.log1p((segment.summary.length + 1) / len(found)), found)
                for boost, found in lists
                if len(found)
            ]
        return self._marks[segment.number]
