"""The owner's side: says which files are to be mirrored, and hands them to the holder piece by piece."""

import asyncio
import os
from collections.abc import Callable
from functools import partial

import msgspec

from peer.chunking import LastMade, read_chunk
from peer.indexing.ignoring import holds_key
from peer.settings import Folder, folder_of
from protocol.chores import Chore
from protocol.content import Content
from protocol.documents import Chunk
from protocol.errors import NotFound, Unreachable
from protocol.link import Link
from protocol.message import hash_of
from protocol.mirrors import MAX_MIRRORED_FILES, CheckMirror, FetchMirrored, MirrorState, WantMirror, manifest_of
from storage.index.documents import content_of, documents_of
from storage.index.files import File, file_by_id, files_under
from storage.index.index import Index
from storage.index.shelf import SHARED

_CHECK_SECONDS = 0.3
_RECHECK_SECONDS = 30.0


class Extract(msgspec.Struct):
    """A file's text as its owner extracted it, so that the copy gives the very same documents."""

    name: str
    folder: str
    address: str
    size: int
    modified: int
    contents: list[Content]
    withheld: bool = False

    @property
    def has_bytes(self) -> bool:
        """Records are served from their text, and an export may hold fields that were never shared."""
        records = any(content.type == "record" for content in self.contents)
        return bool(self.folder) and self.size >= 0 and not (records or self.withheld)


def stamp_of(file: File) -> int:
    facts = repr((file.size, file.modified, file.name, file.folder, file.address, file.skipped)).encode()
    return hash_of(facts)


class MirrorOwner:
    def __init__(self, index: Index, folders: Callable[[], list[Folder]]) -> None:
        self._index = index
        self._folders = folders
        self._link: Link | None = None
        self._wanted: WantMirror | None = None
        self._told: object = None
        self._extract = LastMade()
        self._timer: asyncio.TimerHandle | None = None
        self.chore = Chore(self._tell, lambda _: None)
        self.state = MirrorState()

    @property
    def ready(self) -> bool:
        return self.state.copied and self._told == self._facts()

    def connected(self, link: Link) -> None:
        self._link, self._wanted, self._told = link, None, None
        self.chore.nudge()

    def _facts(self) -> object:
        return self._index.shelf(SHARED).version, [folder.path for folder in self._folders() if folder.mirror]

    async def _tell(self) -> None:
        if not (link := self._link) or link.closed.done():
            return
        if self._timer:
            self._timer.cancel()
        try:
            facts = self._facts()
            want = self._wanted if facts == self._told else await self._index.read_aside(self._want)
            if want and len(want.manifest) > 16 * MAX_MIRRORED_FILES:
                self.state = MirrorState(problem=f"a mirror holds at most {MAX_MIRRORED_FILES:,} files")
                return
            self.state = await link.request(want if want and want != self._wanted else CheckMirror(), 60)
            self._wanted, self._told = want, facts
        finally:
            if not self.ready or (self._wanted and self._wanted.manifest):
                pause = _RECHECK_SECONDS if self.ready else _CHECK_SECONDS
                self._timer = asyncio.get_running_loop().call_later(pause, self.chore.nudge)

    def _want(self) -> WantMirror:
        if not any(folder.mirror for folder in self._folders()):
            return WantMirror(b"", 0, False)
        shared = [file for file in files_under(self._index.database.reader, b"") if file.shelf == SHARED]
        files = [file for file in shared if self._mirrored(file)]
        manifest = manifest_of({file.id: stamp_of(file) for file in files})
        return WantMirror(manifest, sum(max(file.size, 0) for file in files), len(files) == len(shared))

    def _mirrored(self, file: File) -> bool:
        folder = folder_of(os.fsdecode(file.path), self._folders())
        return bool(file.shelf == SHARED and file.analysis and folder and folder.mirror)

    async def fetch(self, fetch: FetchMirrored) -> Chunk:
        file = file_by_id(self._index.database.reader, fetch.file)
        if not file or not self._mirrored(file):
            raise NotFound("there is no such file")
        stamp = stamp_of(file)
        if fetch.part == "bytes":
            if not file.folder or holds_key(file.skipped):
                raise NotFound("there is no such file")
            chunk = await asyncio.to_thread(read_chunk, file, fetch.offset)
            if chunk.stamp != f"{file.size}-{file.modified}":
                raise Unreachable("the file has just changed")
            return Chunk(chunk.data, chunk.size, str(stamp))
        extract = partial(self._index.read_aside, self._extracted, file)
        return await self._extract.chunk((file.id, stamp), extract, fetch.offset, str(stamp))

    def _extracted(self, file: File) -> bytes:
        reader = self._index.database.reader
        contents = [content_of(reader, document) for document in documents_of(reader, file.id)]
        facts = file.name, file.folder, file.address, file.size, file.modified
        return msgspec.msgpack.encode(Extract(*facts, contents, holds_key(file.skipped)))

    def close(self) -> None:
        self._link = None
        self.chore.stop()
