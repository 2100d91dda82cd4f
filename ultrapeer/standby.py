"""A standby follows its group's ultra-peer, keeps a copy of its records, and leads while no better node does."""

import asyncio
import logging
import math
import time
from contextlib import suppress

from protocol.dialling import back_off
from protocol.errors import SpinaError, Unreachable
from protocol.link import Handlers, Link
from protocol.membership import Notice, Ping
from ultrapeer import capacity
from ultrapeer.leader import Leader
from ultrapeer.records import Records, Replication
from ultrapeer.settings import Settings

GRACE_SECONDS = 1.0
TURN_SECONDS = 4.0
"""How much longer each place in the succession waits: more than it takes the one before to notice and to listen."""
_RIVAL_SECONDS = 1.0
_REPORT_SECONDS = 600

log = logging.getLogger(__name__)


class Standby:
    def __init__(self, records: Records, settings: Settings) -> None:
        self._records = records
        self._settings = settings
        self._credentials = records.credentials
        self._told: Notice | None = None
        self.leader: Leader | None = None
        self.ready = False
        self.problem = ""

    async def run(self) -> None:
        while True:
            try:
                await self._follow(await self._seek() or await self._lead())
            except SpinaError as error:
                self._complain(error)
                await asyncio.sleep(_RIVAL_SECONDS)

    async def _seek(self) -> Link | None:
        """Looks for the ultra-peer until it is this node's turn. A refusal starts the wait afresh."""
        since = time.monotonic()
        for pause in back_off():
            try:
                return await self._connect()
            except Unreachable:
                if time.monotonic() - since > self._patience():
                    break
            except SpinaError as error:
                self._complain(error)
                since = time.monotonic()
            await asyncio.sleep(pause)
        return None

    def _patience(self) -> float:
        """One that has no copy yet, or has been revoked, has no turn."""
        succession, me = self._credentials.notice.succession, self._credentials.id
        if me not in succession or self._records.revoked:
            return math.inf
        return GRACE_SECONDS + TURN_SECONDS * succession.index(me)

    async def _lead(self) -> Link:
        """Leads until another node accepts this one as its follower."""
        await self._records.begin_term()
        leader = Leader(self._records)
        try:
            await leader.open(self._settings.listen)
            log.info("No ultra-peer answers, so this standby leads the group (term %d).", self._records.term)
            self.leader, self.ready, self.problem = leader, True, ""
            while True:
                await asyncio.sleep(_RIVAL_SECONDS)
                with suppress(SpinaError):
                    link = await self._connect()
                    break
            log.info("Another node leads the group, so this standby steps down.")
            with suppress(TimeoutError):
                await asyncio.wait_for(leader.tell_peers(), 1)
            return link
        finally:
            self.leader, self.ready = None, False
            leader.close()

    async def _connect(self) -> Link:
        records, credentials = self._records, self._credentials
        known = [*credentials.notice.addresses, *records.notice(credentials.notice.group).addresses]
        own = self._settings.addresses()
        hello = credentials.hello(purpose="standby", term=records.term, leading=bool(self.leader))
        handlers: Handlers = {
            Notice: self._take_notice,
            Ping: lambda _: None,
            **Replication.handlers(records),
        }
        self._told = None
        link, notice = await records.connect([a for a in dict.fromkeys(known) if a not in own], hello, handlers)
        self._take_notice(self._told or notice)  # A newer one may have overtaken the greeting's.
        return link

    def _take_notice(self, notice: Notice) -> None:
        self._told = notice
        self._records.note_term(notice.term)
        self._credentials.remember(notice)

    async def _follow(self, link: Link) -> None:
        try:
            # Whether it stepped down just now or was killed while it led, its last ledger ends here.
            await self._records.features.close_ledger()
            await Replication(self._records, link).chore.flush()
            while not link.closed.done():
                await link.request(capacity.measure(self._settings.addresses(), self._records.home.path), 60)
                self.ready, self.problem = True, ""
                await asyncio.wait([link.closed], timeout=_REPORT_SECONDS)
        except Unreachable:
            return
        finally:
            self.ready = False
            link.close()

    def _complain(self, error: SpinaError) -> None:
        if str(error) != self.problem:
            log.warning("Standby: %s", error)
        self.problem = str(error)
