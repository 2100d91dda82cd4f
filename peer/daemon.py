"""A peer: its parts, and how each hears of the others' changes."""

import asyncio
import logging
import os
import random
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from peer.behaviour.behaviour import Behaviour
from peer.extension.pages import WebPages
from peer.extraction.workers import Workers
from peer.indexing.indexer import Indexer
from peer.library import Library
from peer.map.own import OwnMap
from peer.meaning.meaning import Meaning, erase_meaning
from peer.mirrors.holder import MirrorHolder
from peer.mirrors.owner import MirrorOwner
from peer.network.answering import Answering
from peer.network.offering import Offering
from peer.network.uplink import Listeners, Uplink
from peer.search.reading import Reader
from peer.search.searcher import Searcher
from peer.settings import FILE, PAGES, Folder, Settings
from peer.text.analyser import analysis_name
from protocol.errors import BadInput, Refused, SpinaError
from protocol.invitations import Invitation
from protocol.link import Handlers, Link
from protocol.membership import GroupProfile
from protocol.mirrors import FetchMirrored, KeepMirror, KeepOnly
from protocol.policy import Policy
from protocol.search import owner_of
from protocol.summaries import Standing
from storage import settings as stored_settings
from storage.credentials import Credentials
from storage.home import Home
from storage.index.index import Index
from storage.index.shelf import PRIVATE, SHARED
from storage.opensearch.placing import shelf_placed

if TYPE_CHECKING:
    from storage.opensearch.shipper import Shipper

_HOUR = 3600
_QUIET_SECONDS = 600
log = logging.getLogger(__name__)


class Peer:
    behaviour: Behaviour
    map: OwnMap

    def __init__(self, home: Home, settings: Settings, credentials: Credentials, index: Index) -> None:
        self.home = home
        self.settings = settings
        self.credentials = credentials
        self.index = index
        self.url = ""
        self.server_status: Callable[[], dict[str, Any]] = dict
        """What a standby adds to this peer's status."""
        self.meaning: Meaning | None = None
        self.shipper: Shipper | None = None
        self.workers = Workers()
        self.indexer = Indexer(index, self.workers, home, self._changed)
        self.library = Library(index, self.workers, credentials.id, self.name, (PRIVATE, SHARED))
        self.offered = Library(index, self.workers, credentials.id, self.name, (SHARED,))
        self.pages = WebPages(home, self.indexer, self.library)
        self.searcher = Searcher(self)
        self.mirrored = MirrorOwner(index, lambda: self.settings.folders)
        quota = int(settings.mirror_quota_gb * 10**9) if settings.hold_mirrors else 0
        self.mirrors = MirrorHolder(home.path / "mirrors", self.workers, quota, lambda: self.languages)
        handlers: Handlers = {
            **Answering(self.offered, self.mirrors.copies).handlers(),
            FetchMirrored: self.mirrored.fetch,
            KeepMirror: self.mirrors.keep,
            KeepOnly: self.mirrors.keep_only,
        }
        self.uplink = Uplink(credentials, handlers, Listeners(self._connected, self._noticed, self._revoked))
        self._offering: Offering | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        index.on_change = self._changed

    @classmethod
    @asynccontextmanager
    async def running(cls, home: Home, settings: Settings, credentials: Credentials) -> AsyncIterator["Peer"]:
        async with AsyncExitStack() as stack:
            index = await Index.open(home.path)
            stack.push_async_callback(index.close)
            peer = cls(home, settings, credentials, index)
            stack.push_async_callback(peer.workers.close)
            run = partial(peer.workers.run, seconds=_HOUR)
            peer.shipper = await stack.enter_async_context(shelf_placed(home, credentials.id, index, run))
            peer.behaviour = await Behaviour.open(home.path, peer.is_shared)
            stack.push_async_callback(peer.behaviour.close)
            peer.map = OwnMap(peer.behaviour, language=peer.languages[0])
            if settings.meaning:
                peer.meaning = await Meaning.open(home.path, index, settings.meaning)
                stack.push_async_callback(peer.meaning.close)
                peer.library.embed = peer.offered.embed = peer.meaning.attach
            else:
                erase_meaning(home.path)
            stack.push_async_callback(peer._stop)
            # Before the first connection, so that a folder that was made private meanwhile is never offered.
            await peer.apply_settings()
            peer.uplink.start()
            peer._spawn(peer._every_hour())
            yield peer

    @property
    def name(self) -> str:
        return self.credentials.notice.your_name or self.settings.own_name

    @property
    def policy(self) -> Policy:
        return self.credentials.notice.policy

    @property
    def languages(self) -> tuple[str, ...]:
        return self.policy.languages if self.credentials.enrolled else self.settings.languages

    @property
    def summarised(self) -> bool:
        """Whether the ultra-peer has the current summary of what this peer shares."""
        return bool(self._offering and self._offering.current)

    @property
    def ready(self) -> bool:
        scanned = self.indexer.ready and self.indexer.languages == self.languages
        scanned &= not self.shipper or self.shipper.ready
        if not self.credentials.enrolled:
            return scanned
        return scanned and self.summarised and self.mirrored.ready and self.mirrors.ready

    @property
    def reader(self) -> Reader:
        return Reader(self.library, self.uplink if self.credentials.enrolled else None)

    def is_shared(self, id: str) -> bool:
        return owner_of(id) != self.credentials.id or bool(self.offered.documents([id]))

    def save_settings(self) -> None:
        stored_settings.save(self.home, FILE, self.settings)

    async def apply_settings(self) -> None:
        """When it returns, the network has been told of whatever is no longer shared, if it can be reached."""
        self.save_settings()
        if not self.settings.contribute:
            await self.behaviour.withdraw()
        (pages := self.home.path / PAGES).mkdir(0o700, exist_ok=True)
        folders = [*self.settings.folders, Folder(os.path.realpath(pages))]
        self.map.language = self.languages[0]
        self.searcher.recent.clear()
        await self.indexer.configure(folders, self.languages, self.settings.rescan_seconds)
        if self.meaning:
            await self.meaning.purge()
        if self._offering:
            await self._offering.chore.flush()
            await self.mirrored.chore.flush()

    async def join(self, invitation: Invitation) -> None:
        await join_network(self.credentials, invitation, self.name)
        self._noticed()
        self.uplink.start()

    def move_to(self, group: GroupProfile) -> None:
        if self.credentials.identity.serves:
            raise Refused("a standby belongs to the group that it stands by for; join the other as a new member")
        self.credentials.remember(replace(self.credentials.notice, group=group.id, addresses=group.addresses))
        self.uplink.start()

    async def contribute(self, quiet_seconds: float = 0) -> int:
        if not self.settings.contribute:
            raise Refused("contributing is off; turn it on with `spina peer --contribute`, or in the app")
        link = self.uplink.link
        return await self.behaviour.contribute(link, self.policy, self.credentials.tag_key, quiet_s=quiet_seconds)

    def _standing(self) -> Standing:
        indexing = [] if self.indexer.sharing_ready else [self.credentials.id]
        return Standing(indexing=indexing, analysis=analysis_name(self.indexer.languages))

    def _changed(self) -> None:
        if self._offering:
            self._offering.chore.nudge()
            self.mirrored.chore.nudge()
        if self.meaning:
            self.meaning.changed()
        if self.shipper:
            self.shipper.nudge()

    def _connected(self, link: Link) -> None:
        self._offering = Offering(link, self.index, self._standing)
        self.mirrored.connected(link)
        self._spawn(self.mirrors.connected(link))

    def _noticed(self) -> None:
        self.library.name = self.offered.name = self.name
        if self.languages != self.indexer.languages:
            self._spawn(self.apply_settings())
            self._spawn(self.mirrors.refresh())

    def _revoked(self) -> None:
        self._spawn(self.mirrors.keep_only(KeepOnly([])))

    async def _every_hour(self) -> None:
        while True:
            await asyncio.sleep(_HOUR * random.uniform(0.75, 1.25))
            try:
                await self.behaviour.expire()
                await self.pages.erase(self.behaviour.oldest_kept)
                if self.settings.contribute and self.uplink.connected:
                    await self.contribute(_QUIET_SECONDS)
            except SpinaError as error:
                log.warning("Could not contribute this hour: %s.", error)

    def _spawn(self, work: Coroutine[Any, Any, object]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _stop(self) -> None:
        self.uplink.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.mirrored.close()
        await self.mirrors.close()
        await self.indexer.close()


async def join_network(credentials: Credentials, invitation: Invitation, name: str) -> None:
    if credentials.enrolled:
        raise BadInput("this peer is in a network already; to leave it, stop the peer and run `spina identity --new`")
    if invitation.role == "ultrapeer":
        raise BadInput("that invitation is for an ultra-peer; use `spina ultrapeer --join`, or ask for a peer's")
    await credentials.join(invitation, name)
