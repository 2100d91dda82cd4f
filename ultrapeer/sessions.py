"""One member's connection, as its ultra-peer keeps it."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from protocol.certificates import Identity
from protocol.chores import Chore
from protocol.errors import Violation
from protocol.link import Link
from protocol.membership import Hello, Notice
from protocol.summaries import Publish, Subscriber
from ultrapeer.holders import Holder

SEARCHES_AT_ONCE = 64
DOWNLOADS_AT_ONCE = 4
MAX_SHELVES = 256

Reply = TypeVar("Reply")


class Session:
    def __init__(self, link: Link, identity: Identity, hello: Hello, notice_for: Callable[[str], Notice]) -> None:
        self.link = link
        self.identity = identity
        self.hello = hello
        self.holders: dict[str, Holder] = {}
        self.searching = asyncio.Semaphore(SEARCHES_AT_ONCE)
        self.downloading = asyncio.Semaphore(DOWNLOADS_AT_ONCE)
        self.notice = notice_for(identity.id)
        self.telling = Chore(self._tell, link.close)
        self._notice_for = notice_for
        self._subscribers: dict[str, Subscriber] = {}
        self._receiving = asyncio.Lock()

    async def receive(self, publish: Publish) -> Holder | None:
        """The holder whose summary is now a new one, once the last part of the delta is in."""
        async with self._receiving:
            subscriber = self._subscribers.setdefault(publish.shelf, Subscriber())
            if len(self._subscribers) > MAX_SHELVES:
                raise Violation(f"more than {MAX_SHELVES} summaries")
            if not await asyncio.to_thread(subscriber.receive, publish) or self.link.closed.done():
                return None
            is_group = self.hello.purpose == "neighbour"
            owner = self.hello.group if is_group else publish.shelf or self.identity.id
            holder = self.holders.setdefault(publish.shelf, Holder(self.link, owner, publish.shelf, is_group))
            holder.summary, holder.number, holder.standing = subscriber.summary, subscriber.number, publish.standing
            return holder

    async def _tell(self) -> None:
        if (notice := self._notice_for(self.identity.id)) != self.notice:
            self.notice = notice
            await self.link.request(notice, 30)
        if notice.leader_revoked:
            self.link.close("this ultra-peer has been revoked", flush=True)


def limited(places: asyncio.Semaphore, handler: Callable[[Any], Awaitable[Reply]]) -> Callable[[Any], Awaitable[Reply]]:
    """A noisy member queues behind its own requests, not in front of other members'."""

    async def handle(request: Any) -> Reply:
        async with places:
            return await handler(request)

    return handle
