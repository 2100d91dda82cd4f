"""Keeps the ultra-peer's summary of a shared shelf current."""

import time
from collections.abc import Callable

from protocol.chores import Chore
from protocol.link import Link
from protocol.summaries import Publisher, Standing
from storage.index.index import Index
from storage.index.shelf import SHARED

_WHILE_INDEXING = 3.0
"""Seconds between summaries while a shelf is still filling up."""


class Offering:
    def __init__(self, link: Link, index: Index, standing: Callable[[], Standing], mirror_of: str = "") -> None:
        self._link = link
        self._index = index
        self._standing = standing
        self._publisher = Publisher(link, mirror_of)
        self._published = 0.0
        self.chore = Chore(self._publish, link.close)
        link.closed.add_done_callback(lambda _: self.chore.stop())
        self.chore.nudge()

    @property
    def current(self) -> bool:
        wanted = self._index.shelf(SHARED).version, self._standing()
        return not self._link.closed.done() and wanted == (self._publisher.number, self._publisher.standing)

    async def _publish(self) -> None:
        shelf, standing, publisher = self._index.shelf(SHARED), self._standing(), self._publisher
        filling = standing.indexing and standing == publisher.standing and shelf.documents > publisher.summary.documents
        if self.current or (filling and time.monotonic() - self._published < _WHILE_INDEXING):
            return
        unchanged = shelf.version == publisher.number
        summary = publisher.summary if unchanged else await self._index.read_aside(shelf.summary)
        await publisher.publish(summary, shelf.version, standing)
        self._published = time.monotonic()
