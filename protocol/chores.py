"""Work that brings something up to date, such as the other end's copy of a summary."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from protocol.errors import SpinaError

log = logging.getLogger(__name__)


class Chore:
    """Runs when nudged, one run at a time. Any number of nudges during a run lead to one more."""

    def __init__(
        self, work: Callable[[], Awaitable[object]], on_failure: Callable[[str], object] = log.warning
    ) -> None:
        self._work = work
        self._on_failure = on_failure
        self._task: asyncio.Task[None] | None = None
        self._next: asyncio.Event | None = None
        self._stopped = False

    @property
    def idle(self) -> bool:
        return self._task is None

    def nudge(self) -> None:
        if not self._stopped:
            self._next = self._next or asyncio.Event()
            self._task = self._task or asyncio.create_task(self._run())

    async def flush(self) -> None:
        """Returns when a run that began after this call has ended, well or badly."""
        self.nudge()
        if self._next:
            await self._next.wait()

    def stop(self) -> None:
        self._stopped = True
        if self._task:
            self._task.cancel()
        if self._next:
            self._next.set()

    async def _run(self) -> None:
        while self._next:
            ended, self._next = self._next, None
            try:
                await self._work()
            except SpinaError as error:
                self._on_failure(str(error))
            except Exception as error:
                log.exception("background work failed")
                self._on_failure(repr(error))
            finally:
                ended.set()
        self._task = None
