"""The published folders, seen as an index that holds nothing else.

Every other document is masked as if it were deleted, so it is in no hit, count, statistic or suggestion.
"""

import asyncio
import copy
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import msgspec
import numpy as np

from geometry.arrays import Ints, locate
from peer.daemon import Peer
from peer.library import Library
from peer.settings import Folder, folder_of
from peer.text.words import fold
from protocol.search import MAX_DEPTH, Ask, Query
from storage.index.columns import numbers
from storage.index.documents import Document
from storage.index.files import file_by_id, files_under
from storage.index.index import Index
from storage.index.shelf import SHARED, Owner, Shelf

OWNER = "0"
"""Stands in a document's id where the member's id would."""
_AUTHORS = "SELECT group_concat(DISTINCT folded_author) FROM documents WHERE row IN (SELECT value FROM json_each(?))"


@dataclass(kw_only=True)
class Catalogue(Library):
    """`sizes` counts each collection's documents, and `titles` are the collections that this catalogue covers.

    `name_hashes` are of the words in its authors' names.
    """

    peer: Peer
    titles: Collection[str]
    sizes: Mapping[str, int]
    name_hashes: Ints

    def documents(self, ids: list[str]) -> list[Document]:
        """Checked against the folders as they are now, so that withdrawing takes effect at once."""
        return [document for document in super().documents(ids) if self.collection_of(document) in self.titles]

    def collection_of(self, document: Document) -> str:
        file = file_by_id(self.index.database.reader, document.file)
        return _title_of(file.path, self.peer.settings.folders) if file else ""

    def may_be_a_name(self, text: str) -> bool:
        """Spares most searches a pass over all the authors."""
        hashes = _word_hashes(fold(text))
        return bool(len(hashes) and len(self.name_hashes) and locate(self.name_hashes, hashes)[1].all())

    def matches(self, query: Query) -> list[str]:
        """The best ids in order. Copies are not folded: two catalogue records may differ only in author or link."""
        shelf = self.index.shelf(SHARED)
        candidates = shelf.search(Ask(query, shelf.statistics(query), MAX_DEPTH), Owner(OWNER))
        return [id for candidate in candidates for id in sorted(candidate.ids)][:MAX_DEPTH]


class Catalogues:
    """Keeps the masks, which take a pass over the postings, until the shelf or the folders change."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._turn = asyncio.Lock()
        self._made_from: tuple[Shelf | None, list[tuple[str, str]]] = None, []
        self._rows: dict[str, Ints] = {}
        self._catalogues: dict[str, Catalogue] = {}

    async def of(self, title: str = "") -> Catalogue:
        """Of one collection, or of all when no collection has this title. Use it at once: a merge may outdate it."""
        async with self._turn:
            while True:
                index, folders = self._peer.index, self._peer.settings.folders
                source = index.shelves.get(SHARED), [(folder.path, folder.published) for folder in folders]
                if source[0] is not self._made_from[0] or source[1] != self._made_from[1]:
                    self._rows = await index.read_aside(_published_rows, index, list(folders))
                    self._made_from, self._catalogues = source, {}
                    continue
                title = title if title in self._rows else ""
                if title in self._catalogues:
                    return self._catalogues[title]
                self._catalogues[title] = await index.read_aside(self._masked, index.shelf(SHARED), title)

    def _masked(self, shelf: Shelf, title: str) -> Catalogue:
        titles = [title] if title else list(self._rows)
        rows = np.concatenate([np.empty(0, np.int64), *(self._rows[each] for each in titles)])
        view = copy.copy(self._peer.index)
        view.shelves = {SHARED: shelf.keeping(rows)}
        sizes = {each: len(rows) for each, rows in self._rows.items()}
        (authors,) = view.database.reader.execute(_AUTHORS, (msgspec.json.encode(rows.tolist()).decode(),)).fetchone()
        library = view, self._peer.workers, OWNER, "", (SHARED,)
        return Catalogue(*library, peer=self._peer, titles=titles, sizes=sizes, name_hashes=_word_hashes(authors or ""))


def _word_hashes(text: str) -> Ints:
    return np.sort(np.fromiter(map(hash, set(re.findall(r"\w+", text))), np.int64))


def _title_of(path: bytes, folders: list[Folder]) -> str:
    folder = folder_of(os.fsdecode(path), folders)
    return folder.published if folder and folder.shared else ""


def _published_rows(index: Index, folders: list[Folder]) -> dict[str, Ints]:
    """By title, which several folders may have in common."""
    reader, files = index.database.reader, dict[str, set[int]]()
    for folder in sorted(folders, key=lambda folder: folder.published.casefold()):
        if title := folder.shared and folder.published:
            below = files_under(reader, os.fsencode(folder.path))
            files.setdefault(title, set()).update(f.id for f in below if _title_of(f.path, folders) == title)
    chosen = "FROM documents WHERE shelf = ? AND file IN (SELECT value FROM json_each(?))"
    return {
        title: numbers(reader, "row", chosen, (SHARED, msgspec.json.encode(ids).decode()))
        for title, ids in files.items()
    }
