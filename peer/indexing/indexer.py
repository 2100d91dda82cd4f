"""Runs passes over the folders: one at the start, one for each change heard of, and one now and then."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from peer.extraction.workers import WorkerFailed, Workers
from peer.indexing.ignoring import IGNORE_FILE
from peer.indexing.packer import Packer
from peer.indexing.planning import Plan, Planner, Retry, may_work_now
from peer.indexing.reading import read_files
from peer.indexing.watching import Watcher
from peer.settings import Folder, folder_of
from peer.text.analyser import analysis_name
from protocol.chores import Chore
from protocol.errors import SpinaError
from storage.home import Home
from storage.index.files import File, files_under
from storage.index.index import Index
from storage.index.shelf import PRIVATE, SHARED
from storage.memory import release_memory

_MANY_TARGETS = 1000
_MANY_SEGMENTS = 24
_SHORTEST_RESCAN = 15.0
_RESCAN_SHARE = 1 / 400
"""Timed rescans take at most this share of one core."""

log = logging.getLogger(__name__)


def _never(skipped: bytes) -> bool:
    return False


@dataclass
class Progress:
    files_done: int = 0
    files_total: int = 0
    documents_done: int = 0


@dataclass
class FolderState:
    """`held` are the names that wait for the owner to confirm; `problems` are folders that could not be listed."""

    available: bool = True
    held: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


class Indexer:
    """Passes may overlap, so that an edit need not wait for a long scan, but no two work on one file."""

    def __init__(self, index: Index, workers: Workers, home: Home, on_change: Callable[[], None]) -> None:
        self._index = index
        self._workers = workers
        self._home = os.path.realpath(home.path)
        self._secret = home.secret("id-key")
        self._on_change = on_change
        self._configuring = asyncio.Lock()
        self._planning = asyncio.Lock()
        self._passes: set[asyncio.Task[None]] = set()
        self._claimed: set[int] = set()
        self._contested: set[str] = set()
        self._targets: set[str] = set()
        self._busy = {SHARED: 0, PRIVATE: 0}
        self._unplanned = 0
        self._scan_seconds = 0.0
        self._timer: asyncio.Task[None] | None = None
        self._tidying = Chore(self._tidy)
        self._planner = Planner([], self._home, "", self._secret)
        self.languages: tuple[str, ...] = ()
        self.watchers: dict[str, Watcher] = {}
        self.states: dict[str, FolderState] = {}
        self.progress = Progress()
        self.problem = ""

    @property
    def ready(self) -> bool:
        return not (self._unplanned or any(self._busy.values()) or self.problem or self._configuring.locked())

    @property
    def sharing_ready(self) -> bool:
        """Work on private folders never shows here, since the network is told this."""
        return not self._busy[SHARED]

    async def configure(self, folders: list[Folder], languages: tuple[str, ...], rescan_seconds: float = 0) -> None:
        """On return, whatever is no longer shared is off the shared shelf, and what was removed is off the disk."""
        async with self._configuring:
            await self._stop_passes()
            self.languages = languages
            self._planner = Planner(folders, self._home, analysis_name(languages), self._secret)
            self.states = {folder.path: self.states.get(folder.path, FolderState()) for folder in folders}
            self._busy[SHARED] += (sharing := any(folder.shared for folder in folders))
            async with self._index.writing:
                removed, unshared = await self._index.read_aside(self._disowned, folders)
            if unshared:
                await self._index.withdraw(unshared, PRIVATE)
            if removed:
                await self._index.remove(removed)
                await self._index.tidy(self._run_long, purge=True)
            for path in self.watchers.keys() - self.states.keys():
                self.watchers.pop(path).stop()
            self._start_pass(None, announced=sharing, retry=may_work_now)
            self._timer = asyncio.create_task(self._rescan_now_and_then(rescan_seconds))

    async def scan(self, targets: Collection[str] | None = None, *, retry: bool = False) -> None:
        await asyncio.wait([self._start_pass(targets, retry=bool if retry else _never)])

    async def purge(self) -> None:
        await self._index.tidy(self._run_long, purge=True)

    async def close(self) -> None:
        await self._stop_passes()
        self._tidying.stop()
        for watcher in self.watchers.values():
            watcher.stop()
        for watcher in self.watchers.values():
            await asyncio.to_thread(watcher.join)

    def _disowned(self, folders: list[Folder]) -> tuple[list[File], list[File]]:
        placed = [
            (file, folder_of(os.fsdecode(file.path), folders)) for file in files_under(self._index.database.reader, b"")
        ]
        unshared = [file for file, folder in placed if folder and not folder.shared and file.shelf == SHARED]
        return [file for file, folder in placed if not folder], unshared

    async def _tidy(self) -> None:
        await self._index.tidy(self._run_long)
        release_memory()

    async def _run_long(self, function: Callable[..., None], *arguments: object) -> None:
        await self._workers.run(function, *arguments, seconds=1800)

    async def _stop_passes(self) -> None:
        while tasks := [task for task in (*self._passes, self._timer) if task and not task.done()]:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._timer = None
        self._busy, self._unplanned, self._claimed, self._targets = {SHARED: 0, PRIVATE: 0}, 0, set(), set()

    def _heard(self, paths: set[str]) -> None:
        # The home may lie in a watched folder, and its databases change with every pass.
        folders = [home := Folder(self._home), *self._planner.folders]
        paths = {path for path in paths if folder_of(path, folders) is not home}
        paths = {str(Path(path).parent) if path.endswith(IGNORE_FILE) else path for path in paths}
        if paths and self._timer:
            waiting = bool(self._targets)
            self._targets |= paths
            if not waiting:
                self._start_pass(self._targets)

    async def _rescan_now_and_then(self, seconds: float) -> None:
        last = time.monotonic()
        while True:
            await asyncio.sleep(min(seconds or 2, 2))
            due = time.monotonic() - last > (seconds or max(_SHORTEST_RESCAN, self._scan_seconds / _RESCAN_SHARE))
            if not self._passes and (due or await asyncio.to_thread(self._replugged)):
                await asyncio.wait([self._start_pass(None, quiet=True)])
                last = time.monotonic()

    def _replugged(self) -> bool:
        return any(watcher.outdated for watcher in list(self.watchers.values()))

    def _start_pass(
        self, targets: Collection[str] | None, *, announced: bool = False, quiet: bool = False, retry: Retry = _never
    ) -> asyncio.Task[None]:
        """A `quiet` pass leaves the peer ready unless it finds work. An `announced` one is counted as shared work."""
        self._unplanned += not quiet
        task = asyncio.create_task(self._pass(targets, announced, quiet, retry))
        self._passes.add(task)
        task.add_done_callback(self._passes.discard)
        return task

    async def _pass(self, targets: Collection[str] | None, announced: bool, quiet: bool, retry: Retry) -> None:
        work: dict[str, tuple[list[File], list[File]]] = {}
        try:
            try:
                async with self._planning:
                    work = await self._plan(targets, retry)
            finally:
                self._unplanned -= not quiet
                self._busy[SHARED] -= announced
            self._on_change()
            for shelf in list(work):
                restate, read = work[shelf]
                async with Packer(self._index, self._workers, shelf, self.languages, self._count) as packer:
                    for file in restate:
                        await packer.restate(file)
                    await read_files(read, packer, self._workers)
                self._release(shelf, work)
            self.problem = "" if targets is None else self.problem
            self._tidying.nudge()
        except Exception as error:
            problem = f"indexing has stopped for now: {error}"
            if problem != self.problem:
                log.warning(problem, exc_info=not isinstance(error, SpinaError | WorkerFailed))
            self.problem = problem
            for shelf in list(work):
                self._release(shelf, work)

    async def _plan(self, targets: Collection[str] | None, retry: Retry) -> dict[str, tuple[list[File], list[File]]]:
        if targets is self._targets:
            self._targets = set()
        if targets is None or len(targets) > _MANY_TARGETS:
            targets = None
            await self._watch()
        began, index, planner = time.monotonic(), self._index, self._planner
        claimed = set(self._claimed)
        plan = await index.read_aside(lambda: planner.plan(index.database.reader, targets, retry))
        self._scan_seconds = time.monotonic() - began if targets is None else self._scan_seconds
        self._take_stock(plan, targets)

        def free(files: list[File]) -> list[File]:
            self._contested.update(os.fsdecode(file.path) for file in files if file.id in claimed)
            return [file for file in files if file.id not in claimed]

        if plan.withdraw:
            await index.withdraw(plan.withdraw, PRIVATE)
        if removed := free(plan.remove):
            await index.remove(removed)
        restate, read = free(plan.restate), free(plan.read)
        if not any(count > (shelf == SHARED) for shelf, count in self._busy.items()):
            self.progress = Progress()
        self.progress.files_total += len(restate) + len(read)
        self._claimed.update(file.id for file in (*restate, *read))
        # What the other pass is working from may be out of date, so all that was heard is looked at again after it.
        self._contested.update(targets or () if claimed else ())
        work = {}
        for shelf in (SHARED, PRIVATE):
            files = [file for file in restate if file.shelf == shelf], [file for file in read if file.shelf == shelf]
            if any(files):
                work[shelf] = files
                self._busy[shelf] += 1
        return work

    def _release(self, shelf: str, work: dict[str, tuple[list[File], list[File]]]) -> None:
        self._claimed.difference_update(file.id for files in work.pop(shelf) for file in files)
        self._busy[shelf] -= 1
        contested, self._contested = self._contested, set()
        self._heard(contested)
        self._on_change()

    async def _watch(self) -> None:
        for path in self.states:
            if path in self.watchers and self.watchers[path].outdated:
                self.watchers.pop(path).stop()
            if path not in self.watchers:
                self.watchers[path] = Watcher(path, self._heard)
                await self.watchers[path].started.wait()

    def _take_stock(self, plan: Plan, targets: Collection[str] | None) -> None:
        looked_at = [Folder(target) for target in targets or ()]
        for walk in plan.walks:
            state = self.states[walk.folder.path]
            state.available = walk.folder.path not in plan.unavailable
            elsewhere = {path: name for path, name in state.held.items() if targets and not folder_of(path, looked_at)}
            state.held = elsewhere | {path: found.name for path, found in walk.found.items() if found.held}
            state.problems = (state.problems if targets else {}) | walk.problems

    def _count(self, files: int, documents: int) -> None:
        self.progress.files_done += files
        self.progress.documents_done += documents
        if any(len(shelf.segments) > _MANY_SEGMENTS for shelf in self._index.shelves.values()):
            self._tidying.nudge()
