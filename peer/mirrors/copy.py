"""One owner's mirror on this peer: a folder with that owner's files, and an index of its own."""

import asyncio
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from peer.extraction.workers import Workers
from peer.indexing.packer import Packer
from peer.library import Library
from peer.mirrors.owner import Extract
from peer.network.offering import Offering
from peer.text.analyser import analysis_name
from protocol.errors import NotFound, Refused, SpinaError, Unreachable
from protocol.link import Link
from protocol.mirrors import FetchMirrored, KeepMirror, digest_of, stamps_in
from protocol.summaries import Standing
from storage.index.files import File, files_under
from storage.index.index import Index
from storage.index.shelf import SHARED

_RETRY_SECONDS = 2.0


class Copy:
    """A file is stored as `ID-STAMP`, so that a transfer that broke off resumes and two versions never mix."""

    def __init__(self, folder: Path, index: Index, workers: Workers, languages: Callable[[], tuple[str, ...]]) -> None:
        self.library = Library(index, workers, folder.name, "", (SHARED,))
        self._folder = folder
        self._index = index
        self._workers = workers
        self._languages = languages
        self._standing = Standing()
        self._stamps: dict[int, int] = {}
        self._link: Link | None = None
        self._offering: Offering | None = None
        self._task: asyncio.Task[None] | None = None
        self._quota = 0
        self._used = 0

    @classmethod
    async def open(cls, folder: Path, workers: Workers, languages: Callable[[], tuple[str, ...]]) -> "Copy":
        (folder / "files").mkdir(0o700, parents=True, exist_ok=True)
        return cls(Path(os.path.realpath(folder)), await Index.open(folder), workers, languages)

    @property
    def ready(self) -> bool:
        """It has copied all that it can for now, and the ultra-peer has its summary."""
        return bool(self._standing.analysis and self._offering and self._offering.current)

    async def keep(self, link: Link, order: KeepMirror, quota: int) -> None:
        """What the owner took back is gone when this returns. What is new follows in the background."""
        await self._stop()
        self.library.name, self._stamps, self._quota = order.name, stamps_in(order.manifest), quota
        async with self._index.writing:
            stored = await self._index.read_aside(self._stored)
        if stale := [file for file in stored if self._stamps.get(file.id) != file.inode]:
            await self._index.remove(stale)
        names = {f"{number}-{stamp}" for number, stamp in self._stamps.items()}
        self._used = await asyncio.to_thread(self._delete_all_but, names)
        if any(file.id not in self._stamps for file in stale):
            await self._index.tidy(self._workers.run, purge=True)
        self._standing = Standing(indexing=[order.owner], manifest=digest_of(order.manifest))
        if link is not self._link:
            self._link, self._offering = link, Offering(link, self._index, lambda: self._standing, order.owner)
        self._task = asyncio.create_task(self._catch_up(link))

    async def refresh(self) -> None:
        """For when the network's languages have changed."""
        if self._link and self._standing.analysis != analysis_name(self._languages()):
            await self._stop()
            self._task = asyncio.create_task(self._catch_up(self._link))

    async def close(self, *, erase: bool = False) -> None:
        await self._stop()
        if self._offering:
            self._offering.chore.stop()
        await self._index.close()
        if erase:
            await asyncio.to_thread(shutil.rmtree, self._folder)

    async def _stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _stored(self) -> list[File]:
        return files_under(self._index.database.reader, b"")

    def _delete_all_but(self, names: set[str]) -> int:
        """Returns the bytes that are left."""
        for path in (self._folder / "files").iterdir():
            if path.stem not in names:
                path.unlink()
        return sum(path.stat().st_size for path in (self._folder / "files").iterdir())

    async def _catch_up(self, link: Link) -> None:
        languages = self._languages()
        while not link.closed.done():
            try:
                complete = await self._copy_missing(link, languages)
            except (SpinaError, OSError):
                complete = False
            unfinished = [] if complete else [self.library.owner]
            self._standing = Standing(
                [], unfinished, analysis=analysis_name(languages), manifest=self._standing.manifest
            )
            if self._offering:
                self._offering.chore.nudge()
            if complete:
                return await self._index.tidy(self._workers.run)
            await asyncio.sleep(_RETRY_SECONDS)
        return None

    async def _copy_missing(self, link: Link, languages: tuple[str, ...]) -> bool:
        analysis, complete = analysis_name(languages), True
        stored = {file.id: file for file in await self._index.read_aside(self._stored) if file.analysis}
        async with Packer(self._index, self._workers, SHARED, languages) as packer:
            for file in stored.values():
                if file.analysis != analysis:
                    await packer.restate(file._replace(analysis=analysis))
            for number in self._stamps.keys() - stored.keys():
                try:
                    await self._copy(link, number, packer, analysis)
                except (NotFound, Refused):
                    complete = False
                except Unreachable:
                    return False
        return complete

    async def _copy(self, link: Link, number: int, packer: Packer, analysis: str) -> None:
        stamp = self._stamps[number]
        path = self._folder / "files" / f"{number}-{stamp}.bytes"
        text = await self._fetch(link, number, "text", path.with_suffix(".text"))
        try:
            extract = msgspec.msgpack.decode(text.read_bytes(), type=Extract)
        except msgspec.DecodeError:
            text.unlink()
            raise Refused("the owner sent a damaged file") from None
        if extract.has_bytes:
            await self._fetch(link, number, "bytes", path)
        self._used -= text.stat().st_size
        text.unlink()
        place = extract.name, extract.folder, extract.address
        file = File(number, os.fsencode(path), extract.size, extract.modified, stamp, *place, SHARED, analysis)
        await packer.add(file, extract.contents)
        await packer.finish(file, empty=not extract.contents)

    async def _fetch(self, link: Link, number: int, part: Literal["bytes", "text"], path: Path) -> Path:
        with path.open("ab") as stream:
            while True:
                chunk = await link.request(FetchMirrored(self.library.owner, number, part, stream.tell()), 60)
                if chunk.stamp != str(self._stamps[number]):
                    raise NotFound("the file has changed since the manifest")
                self._used += len(chunk.data)
                # The owner's word on sizes chose this holder. The text in transit may take as much again.
                if self._used > 2 * self._quota + 2**20:
                    raise Unreachable("the mirror has outgrown its quota")
                stream.write(chunk.data)
                if stream.tell() >= chunk.size or not chunk.data:
                    return path
