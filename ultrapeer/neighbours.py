"""To each other group this one looks like a single peer: it dials in, publishes a summary, and answers."""

import asyncio
import logging
from contextlib import suppress

from protocol.chores import Chore
from protocol.dialling import back_off
from protocol.errors import Refused, SpinaError, Unreachable
from protocol.link import Handlers, Link
from protocol.membership import Ping
from protocol.roster import Certify
from protocol.summaries import Publisher
from ultrapeer.directory import Directory
from ultrapeer.records import Records
from ultrapeer.roster import NewsFeed

log = logging.getLogger(__name__)


class Neighbours:
    def __init__(self, records: Records, directory: Directory, handlers: Handlers) -> None:
        self._records = records
        self._directory = directory
        self._handlers: Handlers = {**handlers, Ping: lambda _: None}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._links: dict[str, tuple[Link, Chore]] = {}
        self._untried: set[str] = set()
        self.problems: dict[str, str] = {}
        """Why each group that has been tried is not connected."""

    @property
    def ready(self) -> bool:
        """Every group that can be reached has this one's current summary."""
        return not self._untried and all(chore.idle for _, chore in self._links.values())

    @property
    def connected(self) -> list[str]:
        return list(self._links)

    def follow_roster(self) -> None:
        groups = set(self._records.roster.groups()) - {self._records.credentials.notice.group}
        for group in groups - self._tasks.keys():
            self._untried.add(group)
            self._tasks[group] = asyncio.create_task(self._keep_in_touch(group))
        for group in self._tasks.keys() - groups:
            self._untried.discard(group)
            self.problems.pop(group, None)
            self._tasks.pop(group).cancel()

    def nudge(self) -> None:
        for _, chore in self._links.values():
            chore.nudge()

    async def flush(self) -> None:
        await asyncio.gather(*(chore.flush() for _, chore in self._links.values()))

    async def ask_root(self, certify: Certify) -> bytes:
        for link, _ in list(self._links.values()):
            with suppress(SpinaError):
                return await link.request(certify, 2)
        raise Refused("only the network's first ultra-peer can sign for a server, and it is offline; try again later")

    async def tell_standbys(self) -> None:
        """A standby that leads has no other way to learn that this server is back at a new address."""
        credentials = self._records.credentials
        for seat in self._records.roster.seats(credentials.notice.group):
            with suppress(SpinaError):
                link, _ = await self._records.connect(seat.addresses, credentials.hello(purpose="neighbour"), {})
                try:
                    await NewsFeed(self._records.roster, link).catch_up()
                finally:
                    link.close()

    async def _keep_in_touch(self, group: str) -> None:
        records, pauses = self._records, back_off()
        while not records.revoked:
            hello = records.credentials.hello(purpose="neighbour", term=records.term)
            try:
                link, notice = await records.connect(records.notice(group).addresses, hello, self._handlers)
                if notice.group != group:
                    link.close()
                    raise Unreachable("another group now has that address")
            except SpinaError as error:
                self._untried.discard(group)
                if not records.revoked:
                    self._complain(group, error)
            else:
                self.problems.pop(group, None)
                pauses = back_off()
                await self._serve(group, link, notice.leader)
            await asyncio.sleep(next(pauses))

    def _complain(self, group: str, error: SpinaError) -> None:
        problem = f"not connected to the group {self._records.roster.name_of(group)}: {error}"
        if problem != self.problems.get(group):
            log.warning("This ultra-peer is %s.", problem)
        self.problems[group] = problem

    async def _serve(self, group: str, link: Link, leader: str) -> None:
        news, publisher = NewsFeed(self._records.roster, link), Publisher(link)

        async def catch_up() -> None:
            if leader in self._records.roster.revoked:
                raise Refused("that ultra-peer has been revoked")
            await news.catch_up()
            standing = self._directory.view.own
            number, summary = await self._directory.group_summary()
            if (number, standing) != (publisher.number, publisher.standing):
                await publisher.publish(summary, number, standing)

        chore = Chore(catch_up, link.close)
        self._links[group] = link, chore
        self._untried.discard(group)
        chore.nudge()
        try:
            with suppress(SpinaError):
                await self._records.credentials.renew(link)
            await link.wait_closed()
        finally:
            del self._links[group]
            chore.stop()
            link.close()

    def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
