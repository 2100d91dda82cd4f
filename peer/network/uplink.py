"""The one connection that a peer keeps: it dials its group's ultra-peer, wherever that now is, again and again."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from protocol.dialling import back_off
from protocol.errors import Refused, Revoked, SpinaError, Unreachable
from protocol.link import Handlers, Link
from protocol.membership import Notice, Ping
from storage.credentials import Credentials

_ORPHANED = (
    "this group's ultra-peer has been revoked; unless a standby takes over, "
    "start with `spina peer --ultrapeer HOST:PORT` and another group's address"
)
log = logging.getLogger(__name__)


@dataclass
class Listeners:
    connected: Callable[[Link], None]
    noticed: Callable[[], None]
    revoked: Callable[[], None]


class Uplink:
    def __init__(self, credentials: Credentials, handlers: Handlers, listeners: Listeners) -> None:
        self._credentials = credentials
        self._handlers: Handlers = {**handlers, Notice: self._take_notice, Ping: lambda _: None}
        self._listeners = listeners
        self._task: asyncio.Task[None] | None = None
        self._link: Link | None = None
        self._told: Notice | None = None
        self.problem = ""

    @property
    def connected(self) -> bool:
        return bool(self._link and not self._link.closed.done())

    @property
    def link(self) -> Link:
        if self._link and self.connected:
            return self._link
        if not self._credentials.enrolled:
            raise Refused("this peer has not joined a network; join one with `spina peer --join INVITATION`")
        raise Unreachable(f"the ultra-peer cannot be reached: {self.problem or 'still connecting'}")

    def start(self) -> None:
        """Starts afresh if it was running."""
        self.stop()
        if self._credentials.enrolled:
            self._task = asyncio.create_task(self._run())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()
        if self._link:
            self._link.close("this peer is stopping", flush=True)

    async def _run(self) -> None:
        credentials, pauses = self._credentials, back_off()
        while True:
            self._told = None
            try:
                link, notice = await credentials.connect(
                    credentials.notice.addresses, credentials.hello(), self._handlers
                )
                self._link, self.problem, pauses = link, "", back_off()
                log.info("Connected to the network as %s.", notice.your_name)
                self._listeners.connected(link)
                self._take_notice(self._told or notice)  # A newer one may have overtaken the greeting's.
                await self._stay(link)
            except SpinaError as error:
                if isinstance(error, Revoked):
                    self._listeners.revoked()
                orphaned = isinstance(error, Unreachable) and credentials.notice.leader_revoked
                if (problem := _ORPHANED if orphaned else str(error)) != self.problem:
                    log.warning("Not connected: %s.", problem)
                self.problem = problem
                if self._link:
                    self._link.close()
            await asyncio.sleep(next(pauses))

    async def _stay(self, link: Link) -> None:
        while not link.closed.done():
            with suppress(SpinaError):
                await self._credentials.renew(link)
            await asyncio.wait([link.closed], timeout=86_400)
        raise Unreachable(link.closed.result())

    def _take_notice(self, notice: Notice) -> None:
        self._told = notice
        self._credentials.remember(notice)
        self._listeners.noticed()
