"""Turns contents into a parcel for the index. This is the heavy part of indexing, and it runs in a worker."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from operator import add
from typing import Any

import msgspec
import numpy as np

from peer.text.analyser import language_of
from peer.text.lexicon import Lexicon
from peer.text.streams import Streamer
from peer.text.words import fold
from protocol.content import Content
from protocol.message import hash_of
from storage.index.chunks import DOCUMENT
from storage.index.inversion import invert
from storage.index.parcel import Parcel
from storage.index.schema import PASSAGE_BITS

PASSAGE_CHARACTERS = 1500
_PASSAGE_END = re.compile(r"(?s).*\n\n|.*\n|.*[.!?]\s|.*\s|.*[。，、！？；,;]|.*")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_LEXICON_STRETCHES = 1_000_000

_lexicon = cache(Lexicon)
"""Kept from one parcel to the next, for as long as the worker lives."""


class Entry(msgspec.Struct, array_like=True, gc=False):
    """Some of a file's contents, with what the index needs to know of that file."""

    contents: list[Content]
    file: int = 0
    name: str = ""
    folder: str = ""
    size: int = 0
    modified: int = 0
    address: str = ""


def pack(parcel: Parcel, encoded: Sequence[bytes], languages: tuple[str, ...]) -> int:
    """Returns how many documents. The entries are in msgpack, which crosses to a worker far faster than a pickle."""
    entries = map(msgspec.msgpack.Decoder(Entry).decode, encoded)
    latest = {(entry.file, content.key): (entry, content) for entry in entries for content in entry.contents}
    rows = _Rows(parcel, languages)
    for entry, content in latest.values():
        rows.add(entry, content)
    if len(_lexicon()) > _LEXICON_STRETCHES:
        _lexicon.cache_clear()
    rows.fill(Streamer(rows.texts, rows.text_languages, _lexicon()))
    return len(latest)


class _Rows:
    """The rows of the parcel's tables, and the texts that they lead to: title, passages and name, with gaps between."""

    def __init__(self, parcel: Parcel, languages: tuple[str, ...]) -> None:
        self._parcel = parcel
        self._languages = languages
        self._documents: list[tuple[Any, ...]] = []
        self._passages: list[tuple[int, int, str, str]] = []
        self._numbers: list[tuple[int, int, int, int, int, int]] = []
        self._marks: list[int] = []
        self._fold = cache(fold)
        self.texts: list[str | None] = []
        self.text_languages: list[str] = []

    def add(self, entry: Entry, content: Content) -> None:
        texts, title = self.texts, content.title
        row, first = self._parcel.first_row + len(self._documents), len(texts)
        if title:
            texts += title, None
        body = len(texts)
        for page_number, page in enumerate(content.pages):
            for piece in _passages(page.text) if len(page.text) > PASSAGE_CHARACTERS else (page.text,):
                self._passages.append(((row << PASSAGE_BITS) + len(texts) - body, page_number, page.label, piece))
                texts.append(piece)
        end = len(texts)
        texts.append(None)
        name, folder, leaf = _names(entry, content)
        if leaf:
            # A name's words can be searched for, but add nothing to the length: identical copies must weigh the same.
            apart = _JOINT.sub(" ", leaf.rpartition(".")[0])
            texts += leaf if leaf.startswith(apart) else f"{leaf} {apart}", None
        self._marks += first, body, end

        text = "\f".join([page.text for page in content.pages])
        language = language_of(text or title or leaf, self._languages)
        self.text_languages += [language] * (len(texts) - first)
        number = hash_of(f"{entry.file}/{content.key}".encode())
        # Files with no text have only their names to tell them apart.
        said = f"{title}\0{text}" if text and not text.isspace() else f"{title}\0\0{name}\0{entry.size}"
        digest = hash_of(said.encode())
        # When an export was made says nothing of the age of a record in it.
        date = content.date if content.date is not None else 0 if content.type == "record" else entry.modified
        size, url = len(text) if content.key else entry.size, content.url or entry.address
        self._numbers.append((row, number, digest, date, 0, 0))
        self._documents.append((
            row, number, entry.file, content.key, self._parcel.shelf, name, content.type, title, content.author, date,
            url, size, digest, language, end - body, fold(leaf or name), self._fold(folder), self._fold(content.author),
        ))  # fmt: skip

    def fill(self, streamer: Streamer) -> None:
        firsts, bodies, ends = np.array(self._marks).reshape(-1, 3).T
        starts = streamer.position_at(np.append(firsts, len(self.texts)))
        numbers = np.array(self._numbers, DOCUMENT)
        numbers["length"], numbers["span"] = streamer.length_between(firsts, ends), np.diff(starts)
        passage_starts = [bytearray()] * len(numbers)
        for long in np.flatnonzero(ends - bodies > 1).tolist():
            positions = streamer.position_at(np.arange(bodies[long], ends[long])) - starts[long]
            passage_starts[long] = bytearray(positions.astype("<u4"))
        # sqlite3 binds a bytearray five times as fast as bytes, for which it first looks for an adapter.
        vectors = map(bytearray, streamer.vectors_between(firsts, ends))
        analysed = zip(vectors, passage_starts, strict=True)
        documents = list(map(add, self._documents, analysed))
        self._parcel.fill(invert(streamer.stream(numbers)), documents=documents, passages=self._passages)


def _names(entry: Entry, content: Content) -> tuple[str, str, str]:
    """What a hit is called, the folders that `in:` matches, and the file name whose words are indexed."""
    if content.type == "record":
        return content.key, f"/{entry.folder}/{entry.name}/", ""
    name = f"{entry.name}/{content.key}" if content.key else entry.name
    above, _, leaf = name.rpartition("/")
    return name, f"/{entry.folder}/{above}/".replace("//", "/"), leaf


def _passages(text: str) -> Iterator[str]:
    """Pieces that add up to the text, cut at the best break in each one's second half."""
    start = 0
    while len(text) - start > PASSAGE_CHARACTERS:
        end = _PASSAGE_END.match(text, start + PASSAGE_CHARACTERS // 2, start + PASSAGE_CHARACTERS)
        assert end
        yield text[start : end.end()]
        start = end.end()
    yield text[start:]
