"""Turns contents into a parcel for the index. This is the heavy part of indexing, and it runs in a worker."""

import re
from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

import msgspec
import numpy as np

from peer.text.analyser import language_of
from peer.text.streams import Streamer
from peer.text.words import fold
from protocol.content import Content
from storage.index.chunks import DOCUMENT
from storage.index.inversion import invert
from storage.index.parcel import Parcel
from storage.index.schema import PASSAGE_BITS

PASSAGE_CHARACTERS = 1500
_PASSAGE_END = re.compile(r"(?s).*\n\n|.*\n|.*[.!?]\s|.*\s|.*[。，、！？；,;]|.*")
_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")


class Entry(msgspec.Struct, array_like=True, gc=False):
    """A content, with what the index needs to know of its file."""

    file: int
    name: str
    folder: str
    size: int
    modified: int
    content: Content
    address: str = ""


def pack(parcel: Parcel, encoded: bytes, languages: tuple[str, ...]) -> int:
    """Returns how many documents. The entries are in msgpack, which crosses to a worker far faster than a pickle."""
    entries = msgspec.msgpack.decode(encoded, type=list[Entry])
    latest = {_hash(f"{entry.file}/{entry.content.key}"): entry for entry in entries}
    streamer = Streamer()
    documents: list[tuple[Any, ...]] = []
    passages: list[tuple[int, int, str, str]] = []
    first_marks, text_marks, passage_marks, table = [], [], [], []
    for row, (number, entry) in enumerate(latest.items(), parcel.first_row):
        content = entry.content
        text = "\f".join([page.text for page in content.pages])
        language = language_of(f"{content.title} {text[:2000]}", languages)
        name, folder, leaf = _names(entry)

        first_marks.append(streamer.mark)
        if content.title:
            streamer.add(content.title, language)
            streamer.gap()
        before = len(passages)
        for page_number, page in enumerate(content.pages):
            for piece in _passages(page.text):
                passage_marks.append(streamer.mark)
                passages.append(((row << PASSAGE_BITS) + len(passages) - before, page_number, page.label, piece))
                streamer.add(piece, language)
        text_marks.append(streamer.mark)
        streamer.gap()
        if leaf:
            # A name's words can be searched for, but add nothing to the length: identical copies must weigh the same.
            apart = _JOINT.sub(" ", leaf.rpartition(".")[0])
            streamer.add(leaf if leaf.startswith(apart) else f"{leaf} {apart}", language)
            streamer.gap()

        # Files with no text have only their names to tell them apart.
        digest = _hash(f"{content.title}\0{text}" if text.strip() else f"{content.title}\0\0{name}\0{entry.size}")
        date = entry.modified if content.date is None else content.date
        table.append((row, number, digest, date, 0, 0))
        details = (content.type, content.title, content.author, date, content.url or entry.address)
        size = len(text) if content.key else entry.size
        folded = (fold(leaf or name), fold(folder), fold(content.author))
        identity = (row, number, entry.file, content.key, parcel.shelf, name)
        documents.append((*identity, *details, size, digest, language, len(passages) - before, *folded))

    streamer.analyse()
    firsts, ends = np.array([*first_marks, streamer.mark]), np.array(text_marks)
    starts = streamer.position_at(firsts)
    numbers = np.array(table, DOCUMENT)
    numbers["length"], numbers["span"] = streamer.length_between(firsts[:-1], ends), np.diff(starts)
    counts = [document[-4] for document in documents]
    within = (streamer.position_at(np.array(passage_marks, np.intp)) - np.repeat(starts[:-1], counts)).astype("<u4")
    sketches, done = [], 0
    for row, vector, size in zip(
        numbers["row"].tolist(), streamer.vectors_between(firsts[:-1], ends), counts, strict=True
    ):
        sketches.append((row, vector, within[done : done + size].tobytes() if size > 1 else b""))
        done += size
    tables = {"documents": documents, "passages": passages, "sketches": sketches}
    parcel.fill(invert(streamer.stream(numbers)), **{name: rows for name, rows in tables.items() if rows})
    return len(documents)


def _names(entry: Entry) -> tuple[str, str, str]:
    """What a hit is called, the folders that `in:` matches, and the file name whose words are indexed."""
    content = entry.content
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


def _hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
