"""The web pages that the extension adds: one file of one record each, in a private folder of the home."""

import asyncio
import math
import os
import time
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import msgspec

from peer.indexing.indexer import Indexer
from peer.library import Library
from peer.settings import PAGES
from protocol.search import document_id
from storage.home import Home
from storage.index.documents import documents_of
from storage.index.files import files_under


class WebPage(msgspec.Struct):
    url: str
    title: str
    time: float = msgspec.field(name="date")


@dataclass
class WebPages:
    home: Home
    indexer: Indexer
    library: Library

    async def add(self, url: str, title: str, text: str) -> None:
        """It is in the index when this returns. A page that is added again keeps its id."""
        path = self._path(url)
        record = {"_id": url, "url": url, "title": title, "text": text, "date": int(time.time())}
        await asyncio.to_thread(self.home.write, f"{PAGES}/{path.name}", msgspec.json.encode(record))
        await self.indexer.scan([str(path)])

    def id_of(self, url: str) -> str | None:
        reader = self.library.index.database.reader
        for file in files_under(reader, os.fsencode(self._path(url))):
            for document in documents_of(reader, file.id):
                return document_id(self.library.owner, document.id)
        return None

    async def listed(self) -> list[WebPage]:
        """The latest first."""

        def read() -> list[WebPage]:
            return [msgspec.json.decode(path.read_bytes(), type=WebPage) for path in self._folder.glob("*.jsonl")]

        return sorted(await asyncio.to_thread(read), key=lambda page: -page.time)

    async def erase(self, before: float = math.inf, url: str | None = None) -> int:
        """No word of them is left in the index's files."""
        paths = [self._path(url)] if url else self._folder.glob("*.jsonl")
        doomed = [path for path in paths if path.exists() and path.stat().st_mtime < before]
        if doomed:
            for path in doomed:
                path.unlink()
            await self.indexer.scan([str(self._folder)])
            await self.indexer.purge()
        return len(doomed)

    @property
    def _folder(self) -> Path:
        return (self.home.path / PAGES).resolve()

    def _path(self, url: str) -> Path:
        return self._folder / f"{sha256(url.encode()).hexdigest()[:32]}.jsonl"
