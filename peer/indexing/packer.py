"""Gathers contents into batches, has the workers pack them, and adds them to the index in order."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from types import TracebackType

import msgspec

from peer.extraction import Skip
from peer.extraction.kinds import named_kind
from peer.extraction.workers import WorkerFailed, Workers
from peer.indexing.packing import Entry, pack
from protocol.content import Content
from storage.index.documents import content_of, documents_of
from storage.index.files import File
from storage.index.index import Index
from storage.index.parcel import Parcel

_FIRST_BATCH_BYTES = 1_000_000
_BATCH_BYTES = 6_000_000
"""Batches grow to this: small ones get the workers started, and large ones repeat less of the vocabulary."""
_CONTENTS_AT_ONCE = 1000
_BATCH_SECONDS = 2.0
_LISTED_SKIPS = 100


class Packer:
    """A file is noted as indexed in the same transaction as the last of its documents."""

    def __init__(
        self,
        index: Index,
        workers: Workers,
        shelf: str,
        languages: tuple[str, ...],
        on_added: Callable[[int, int], None] = lambda files, documents: None,
    ) -> None:
        self._index = index
        self._workers = workers
        self._shelf = shelf
        self._languages = languages
        self._on_added = on_added
        self._since_row = index.next_row
        self._packing: deque[asyncio.Task[None]] = deque()
        self._limit = _FIRST_BATCH_BYTES
        self._begin_batch()

    async def add(self, file: File, contents: Sequence[Content]) -> None:
        for start in range(0, len(contents), _CONTENTS_AT_ONCE):
            entry = _entry(file, list(contents[start : start + _CONTENTS_AT_ONCE]))
            if self._size + len(entry) > self._limit and self._entries:
                await self._send()
            self._entries.append(entry)
            self._open[file.id] = file
            self._size += len(entry)
            self._documents += min(len(contents) - start, _CONTENTS_AT_ONCE)

    async def finish(self, file: File, skipped: Sequence[Skip] = (), *, empty: bool = False) -> None:
        """A file that gave no content can still be found by its name."""
        if empty:
            await self.add(file, [_name_only(file)])
        self._open.pop(file.id, None)
        self._finished.append(_skipping(file, skipped))
        if time.monotonic() - self._began > _BATCH_SECONDS and self._entries:
            await self._send()

    async def restate(self, file: File) -> None:
        database = self._index.database
        documents = documents_of(database.reader, file.id)
        for start in range(0, len(documents), _CONTENTS_AT_ONCE):
            batch = documents[start : start + _CONTENTS_AT_ONCE]
            await self.add(file, [content_of(database.reader, document) for document in batch])
            await asyncio.sleep(0)
        await self.finish(file, empty=not documents)

    async def __aenter__(self) -> "Packer":
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if not error:
                if self._entries:
                    await self._send()
                await asyncio.gather(*self._packing)
        finally:
            for task in self._packing:
                task.cancel()
            await asyncio.gather(*self._packing, return_exceptions=True)

    def _begin_batch(self) -> None:
        self._entries: list[bytes] = []
        self._documents = 0
        self._open: dict[int, File] = {}
        self._finished: list[File] = []
        self._size = 0
        self._began = time.monotonic()

    async def _send(self) -> None:
        parcel = self._index.parcel(self._shelf, self._documents)
        before = self._packing[-1] if self._packing else None
        # A file that is only begun gets no stamp, so that it is read again if this pass never ends.
        begun = [file._replace(modified=0, analysis="") for file in self._open.values()]
        job = self._deliver(parcel, self._entries, self._finished, begun, before)
        self._packing.append(asyncio.create_task(job))
        self._limit = min(2 * self._limit, _BATCH_BYTES)
        self._begin_batch()
        while len(self._packing) > self._workers.size + 1:
            await self._packing.popleft()
        self._began = time.monotonic()

    async def _deliver(
        self,
        parcel: Parcel,
        entries: list[bytes],
        finished: list[File],
        begun: list[File],
        before: asyncio.Task[None] | None,
    ) -> None:
        try:
            try:
                count = await self._workers.run(pack, parcel, entries, self._languages, seconds=600)
            except WorkerFailed as failure:
                if len(finished) != 1 or begun:
                    raise
                parcel.path.unlink(missing_ok=True)
                finished = [_skipping(finished[0], [Skip(failure.reason, detail=failure.detail)])]
                entries = [_entry(finished[0], [_name_only(finished[0])])]
                count = await self._workers.run(pack, parcel, entries, self._languages)
            if before:
                await before
        except BaseException:
            parcel.path.unlink(missing_ok=True)
            raise
        await self._index.add(parcel, finished, begun, self._since_row)
        self._on_added(len(finished), count)


def _entry(file: File, contents: list[Content]) -> bytes:
    facts = file.id, file.name, file.folder, max(file.size, 0), file.modified // 10**9, file.address
    return msgspec.msgpack.encode(Entry(contents, *facts))


def _name_only(file: File) -> Content:
    return Content([], named_kind(file.name))


def _skipping(file: File, skipped: Sequence[Skip]) -> File:
    if len(skipped) > _LISTED_SKIPS:
        skipped = [
            *skipped[:_LISTED_SKIPS],
            Skip(skipped[-1].reason, detail=f"and {len(skipped) - _LISTED_SKIPS} more"),
        ]
    return file._replace(skipped=msgspec.msgpack.encode(skipped)) if skipped else file
