"""The holder's side: keeps the mirrors that the ultra-peer names, and no others."""

import asyncio
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from peer.extraction.workers import Workers
from peer.mirrors.copy import Copy
from protocol.errors import Refused, SpinaError
from protocol.link import Link
from protocol.mirrors import KeepMirror, KeepOnly, OfferMirrors


class MirrorHolder:
    def __init__(self, folder: Path, workers: Workers, quota: int, languages: Callable[[], tuple[str, ...]]) -> None:
        self._folder = folder
        self._workers = workers
        self._quota = quota
        self._languages = languages
        self._turn = asyncio.Lock()
        self._link: Link | None = None
        self.copies: dict[str, Copy] = {}
        self._instructed = True

    @property
    def ready(self) -> bool:
        return self._instructed and all(copy.ready for copy in self.copies.values())

    async def connected(self, link: Link) -> None:
        """A peer that has stopped holding mirrors offers no room, so that they move elsewhere."""
        self._link = link
        if self._quota or self._folder.exists():
            self._instructed = False
            with suppress(SpinaError):
                await link.request(OfferMirrors(self._quota), 600)
            self._instructed = True

    async def keep(self, order: KeepMirror) -> None:
        if not (self._quota and self._link and order.owner.isascii() and order.owner.isalnum()):
            raise Refused("this peer holds no such mirror")
        async with self._turn:
            if order.owner not in self.copies:
                self.copies[order.owner] = await Copy.open(self._folder / order.owner, self._workers, self._languages)
            await self.copies[order.owner].keep(self._link, order, self._quota)

    async def keep_only(self, order: KeepOnly) -> None:
        async with self._turn:
            for owner in self.copies.keys() - set(order.owners):
                await self.copies.pop(owner).close(erase=True)
            for folder in self._folder.glob("*"):
                if folder.name not in order.owners:
                    await asyncio.to_thread(shutil.rmtree, folder)

    async def refresh(self) -> None:
        async with self._turn:
            for copy in self.copies.values():
                await copy.refresh()

    async def close(self) -> None:
        for copy in self.copies.values():
            await copy.close()
