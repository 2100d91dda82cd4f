"""One worker process, as its parent sees it."""

import asyncio
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any

import psutil

from peer.extraction import limits
from peer.extraction.worker import LENGTH
from protocol.errors import SpinaError

_TICK = 0.1
_START = "import sys; sys.path[:] = sys.argv[1:]; from peer.extraction.worker import serve; serve()"
# There is a worker on each core already.
_KEEP_PAGES = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
"""Otherwise glibc hands each large array's pages back, and the next array faults them in again."""
_ONE_THREAD = dict.fromkeys(("OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")

if sys.platform == "win32":
    _FLAGS = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _FLAGS = 0


class WorkerFailed(SpinaError):
    """A call ended its worker. `reason` is that of a skip: "damaged" for a crash, "timed out" or "too large"."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"A worker process was lost: {self.detail}."


class WorkerProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self._process = process
        self._reading = asyncio.Lock()
        self._silent = 0.0
        self._failure = WorkerFailed("damaged", "the program that read it crashed")

    @classmethod
    async def start(cls) -> "WorkerProcess":
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _START, *sys.path),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | _KEEP_PAGES,
            limit=limits.MB,
            start_new_session=True,
            creationflags=_FLAGS,
        )
        worker = cls(process)
        assert process.stdout
        try:
            # Its greeting: a worker that cannot start must not be blamed on a file.
            await process.stdout.readexactly(LENGTH.size)
        except BaseException as error:
            await worker.stop()
            if isinstance(error, asyncio.IncompleteReadError):
                raise SpinaError("A worker process could not start. Restart the peer, or install it again.") from None
            raise
        return worker

    @property
    def alive(self) -> bool:
        return self._process.returncode is None

    async def call(self, call: bytes, seconds: float, memory: int) -> tuple[Any, Exception | None]:
        """Returns the call's result and its exception. If this raises, the process must be stopped."""
        calls, answers = self._process.stdin, self._process.stdout
        assert calls and answers
        watch = asyncio.create_task(self._watch(seconds, memory))
        try:
            calls.write(LENGTH.pack(len(call)) + call)
            self._silent = 0.0
            async with self._reading:
                # An empty frame reports progress.
                while not (length := LENGTH.unpack(await answers.readexactly(LENGTH.size))[0]):
                    self._silent = 0.0
                answer: tuple[Any, Exception | None] = pickle.loads(await answers.readexactly(length))
            return answer
        except (asyncio.IncompleteReadError, ConnectionError):
            raise self._failure from None
        finally:
            watch.cancel()

    async def stop(self) -> None:
        self._kill()
        async with self._reading:
            await self._process.communicate(b"")

    async def _watch(self, seconds: float, memory: int) -> None:
        # Ticks are counted instead of reading a clock, so the time that a laptop sleeps is not held against a file.
        while True:
            await asyncio.sleep(_TICK)
            self._silent += _TICK
            if self._silent > seconds:
                self._failure = WorkerFailed("timed out", f"it made no progress for {seconds:g} s")
                break
            if self._resident() > memory:
                self._failure = WorkerFailed("too large", f"it needed over {memory // limits.MB} MB of memory")
                break
        self._kill()

    def _resident(self) -> int:
        try:
            process = psutil.Process(self._process.pid)
            # On Windows, a virtual environment's python.exe only launches the real one.
            family = [process, *process.children()] if sys.platform == "win32" else [process]
            return sum(member.memory_info().rss for member in family)
        except psutil.Error:
            return 0

    def _kill(self) -> None:
        if not self.alive:
            return
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):
                    member.kill()
