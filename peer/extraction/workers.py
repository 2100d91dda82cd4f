"""A pool of low-priority processes that exist only while there is work."""

import asyncio
import os
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from itertools import islice
from math import inf
from pathlib import Path
from typing import Any, TypeVar

import psutil

from peer.extraction import kinds, limits
from peer.extraction.process import WorkerFailed, WorkerProcess
from peer.extraction.reading import extract_some
from peer.extraction.result import Extraction, Skip
from peer.extraction.worker import pickled

__all__ = ["WorkerFailed", "Workers"]

Result = TypeVar("Result")
Extracted = tuple[Path, Extraction]

_BATCH = 256
_PATIENCE = 0.5
_POWER_CHECK = 10.0


class Workers:
    """`size` defaults to the number of cores, or one on battery. A process ends after `idle` seconds without work."""

    def __init__(
        self,
        size: int | None = None,
        *,
        idle: float = 5.0,
        seconds: float = limits.SECONDS,
        memory: int = limits.MEMORY,
    ) -> None:
        self._size, self._idle, self._seconds = size, idle, seconds
        self._memory = min(memory, psutil.virtual_memory().total // 2)
        self._usable = (-inf, 1)
        self._processes: set[WorkerProcess] = set()
        self._resting: dict[WorkerProcess, asyncio.TimerHandle] = {}
        self._stopping: set[asyncio.Task[None]] = set()
        self._busy: list[float] = []
        self._freed = asyncio.Event()
        self._closed = False

    @property
    def size(self) -> int:
        if not self._size and time.monotonic() - self._usable[0] > _POWER_CHECK:
            self._usable = (time.monotonic(), _usable_cores())
        return self._size or self._usable[1]

    async def run(self, function: Callable[..., Result], *arguments: Any, seconds: float | None = None) -> Result:
        """Calls a top-level function in a worker. Its exceptions propagate; a lost worker raises `WorkerFailed`."""
        return await self._run(function, arguments, seconds)

    async def extract(self, paths: Iterable[Path]) -> AsyncGenerator[Extracted, None]:
        """Yields each file once, in any order, and works only a batch per worker ahead of the consumer."""
        unread = iter(paths)
        waiting: deque[Path] = deque()
        suspects: set[Path] = set()
        running: dict[asyncio.Task[list[Extraction]], list[Path]] = {}
        try:
            while True:
                while len(running) < self.size:
                    waiting.extend(islice(unread, max(0, _BATCH - len(waiting))))
                    if not waiting:
                        break
                    batch, slow = _next_batch(waiting, suspects)
                    job = self._run(extract_some, ([str(path) for path in batch],), None, _PATIENCE, slow)
                    running[asyncio.create_task(job)] = batch
                if not running:
                    return
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    batch = running.pop(task)
                    try:
                        extractions = task.result()
                    except WorkerFailed as failure:
                        # The files of a failed batch are tried alone, which finds the one to blame.
                        suspects.update(batch)
                        blamed = Extraction(skipped=[Skip(failure.reason, detail=failure.detail)])
                        extractions = [blamed] if len(batch) == 1 else []
                    waiting.extendleft(reversed(batch[len(extractions) :]))
                    for extracted in zip(batch, extractions, strict=False):
                        yield extracted
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def close(self) -> None:
        """Ends every process. Calls that are still running are cancelled."""
        self._closed = True
        self._freed.set()
        for process in list(self._processes):
            self._retire(process)
        await asyncio.gather(*self._stopping)

    async def _run(
        self,
        function: Callable[..., Result],
        arguments: tuple[Any, ...],
        seconds: float | None,
        patience: float = inf,
        slow: bool = False,
    ) -> Result:
        async with self._turn(patience, slow), self._process() as process:
            outcome, error = await process.call(pickled((function, arguments)), seconds or self._seconds, self._memory)
        if error:
            raise error
        result: Result = outcome
        return result

    @asynccontextmanager
    async def _turn(self, patience: float, slow: bool) -> AsyncIterator[None]:
        """`_busy` holds the time from which each running job counts as a long one."""
        while not self._has_room(slow) and not self._closed:
            self._freed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE / 2):
                    await self._freed.wait()
        overdue = time.monotonic() + patience
        self._busy.append(overdue)
        try:
            yield
        finally:
            self._busy.remove(overdue)
            self._freed.set()

    def _has_room(self, slow: bool) -> bool:
        """While long files hold every worker, one more takes quick jobs, so that an edit does not wait for a scan."""
        return len(self._busy) < self.size or (
            len(self._busy) == self.size and not slow and max(self._busy) < time.monotonic()
        )

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[WorkerProcess]:
        process = self._wake() or await WorkerProcess.start()
        self._processes.add(process)
        try:
            if self._closed:
                raise asyncio.CancelledError
            yield process
        except BaseException:
            self._retire(process)
            if self._closed:
                # Closing killed the process, which is no fault of the file that it was reading.
                await asyncio.gather(*self._stopping)
                raise asyncio.CancelledError from None
            raise
        self._resting[process] = asyncio.get_running_loop().call_later(self._idle, self._retire, process)

    def _wake(self) -> WorkerProcess | None:
        while self._resting:
            process, timer = self._resting.popitem()
            timer.cancel()
            if process.alive:
                return process
            self._retire(process)
        return None

    def _retire(self, process: WorkerProcess) -> None:
        if timer := self._resting.pop(process, None):
            timer.cancel()
        if process in self._processes:
            self._processes.remove(process)
            task = asyncio.create_task(process.stop())
            self._stopping.add(task)
            task.add_done_callback(self._stopping.discard)


def _next_batch(waiting: deque[Path], suspects: set[Path]) -> tuple[list[Path], bool]:
    """Quick files travel together. Any other goes alone, so that nothing waits behind it; the flag says which."""
    batch: list[Path] = []
    while waiting and kinds.is_quick(waiting[0].name) and not (suspects and waiting[0] in suspects):
        batch.append(waiting.popleft())
    return (batch, False) if batch else ([waiting.popleft()], True)


def _usable_cores() -> int:
    # psutil has no battery sensor on some systems, and fails on some drivers.
    with suppress(AttributeError, OSError):
        if (battery := psutil.sensors_battery()) and battery.power_plugged is False:
            return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
