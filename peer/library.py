"""One owner's documents, as someone may see them: the network sees the shared shelf, and the user sees both."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from inspect import isawaitable
from typing import TypeVar

from peer.chunking import LastMade, read_chunk, real_path
from peer.extraction import original
from peer.extraction.workers import WorkerFailed, Workers
from peer.indexing.ignoring import holds_key
from peer.text.snippets import Highlighter
from peer.text.words import fold
from protocol.documents import Chunk, Passage, ReadRaw, ReadText, Text
from protocol.errors import NotFound, Refused, Unreachable
from protocol.search import Answer, Ask, Candidate, Describe, Description, Query, Snippet, document_id
from storage.index.documents import Document, content_of, documents_by_id, passages_at, passages_of
from storage.index.files import File, file_by_id
from storage.index.index import Index
from storage.index.passages import best_passages
from storage.index.shelf import PRIVATE, SHARED, Owner

_ID = re.compile(r"([0-9a-f]+)-([0-7][0-9a-f]{15})")
_MANY = 200
_LONGEST_TITLE = 500

Result = TypeVar("Result")


@dataclass
class Library:
    index: Index
    workers: Workers
    owner: str
    name: str
    shelves: tuple[str, ...]
    embed: Callable[[list[Candidate], str], None] | None = None
    _unpacked: LastMade = field(default_factory=LastMade, init=False)

    def search(self, ask: Ask, shelf_name: str) -> Answer | Awaitable[Answer]:
        shelf, owner = self.index.shelf(shelf_name), Owner(self.owner, fold(self.name))

        def answer() -> Answer:
            candidates = shelf.search(ask, owner)
            if self.embed and ask.embeddings:
                self.embed(candidates, ask.embeddings)
            return Answer(candidates, shelf.version)

        return self.index.read_aside(answer, threads=shelf.threads) if ask.query.heavy or shelf.threads else answer()

    def documents(self, ids: list[str]) -> list[Document]:
        """A private document and an unknown id look the same from outside."""
        numbers = [int(found[2], 16) for id in ids if (found := _ID.fullmatch(id)) and found[1] == self.owner]
        found_documents = documents_by_id(self.index.database.reader, numbers)
        return [document for document in found_documents if document.shelf in self.shelves]

    def document(self, id: str) -> Document:
        for document in self.documents([id]):
            return document
        raise NotFound("there is no such document")

    def file_of(self, document: Document) -> File:
        if not (file := file_by_id(self.index.database.reader, document.file)):
            raise NotFound("there is no such document")
        return file

    def describe(self, describe: Describe) -> list[Description] | Awaitable[list[Description]]:
        heavy = describe.query.heavy or len(describe.ids) > _MANY or self.index.shelf(SHARED).threads
        return self.index.read_aside(self._describe, describe) if heavy else self._describe(describe)

    def _describe(self, describe: Describe) -> list[Description]:
        documents, query = self.documents(describe.ids), describe.query
        best: dict[int, int] = {}
        for name in self.shelves:
            if long := [document for document in documents if document.passages > 1 and document.shelf == name]:
                best |= best_passages(self.index.shelf(name), long, query)
        places = [(document, best.get(document.row, 0)) for document in documents]
        highlighter, descriptions = self._highlighter(query), []
        for (document, number), (label, text) in zip(
            places, passages_at(self.index.database.reader, places), strict=True
        ):
            snippet = Snippet(*highlighter.snippet(text, document.language), label, number)
            identity = document_id(self.owner, document.id), document.name, self.name, document.type
            details = document.title[:_LONGEST_TITLE], document.author[:_LONGEST_TITLE], document.date, document.url
            descriptions.append(Description(*identity, *details, document.size, document.digest, snippet))
        return descriptions

    def _highlighter(self, query: Query) -> Highlighter:
        shelves = [self.index.shelves[name] for name in self.shelves if name in self.index.shelves]
        return Highlighter(
            query, [[word for shelf in shelves for word in shelf.spellings(term)] for term, _ in query.terms]
        )

    async def read_text(self, read: ReadText) -> Text:
        def text() -> Text:
            document, highlighter = self.document(read.id), self._highlighter(read.query)
            passages = [
                Passage(text, page, label, highlighter.spans(text, document.language) if read.query.scored else [])
                for page, label, text in passages_of(self.index.database.reader, document, read.first, read.count)
            ]
            return Text(passages, document.passages)

        return await self.index.read_aside(text)

    async def read_raw(self, read: ReadRaw) -> Chunk:
        document = self.document(read.id)
        if document.key:
            unpack = partial(self._unpack, document)
            return await self._unpacked.chunk(document.row, unpack, read.offset, str(document.digest))
        file = self.file_of(document)
        if PRIVATE not in self.shelves and holds_key(file.skipped):
            raise Refused("the file holds a private key, so only its owner can open it")
        return await asyncio.to_thread(read_chunk, file, read.offset)

    async def _unpack(self, document: Document) -> bytes:
        """A record is served from the index: its file may hold fields, and other records, that were never indexed."""
        if document.type == "record":
            content = content_of(self.index.database.reader, document)
            return "\n\n".join(filter(None, [content.title, *(page.text for page in content.pages)])).encode()
        try:
            return await self.workers.run(original, real_path(self.file_of(document)), document.key)
        except WorkerFailed as failure:
            raise Unreachable(f"the document could not be unpacked: {failure.detail}") from None


async def done(result: Result | Awaitable[Result]) -> Result:
    """A library answers light requests on the spot, and heavy ones from a thread."""
    return await result if isawaitable(result) else result
