"""Runs passes over the folders: one at the start, one for each change heard of, and one now and then."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from peer.extraction.workers import WorkerFailed, Workers
from peer.indexing.drives import Drives
from peer.indexing.ignoring import IGNORE_FILE
from peer.indexing.packer import Packer
from peer.indexing.passes import Pass, never, overruled, unclaimed
from peer.indexing.planning import Plan, Planner, may_work_now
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


@dataclass
class Progress:
    files_done: int = 0
    files_total: int = 0
    documents_done: int = 0


@dataclass
class FolderState:
    """`held` are the names that wait for the owner to confirm; `problems` are folders that could not be listed."""

    available: bool = True
    emptied: bool = False
    held: dict[str, str] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


class Indexer:
    """Passes may overlap, so that an edit need not wait for a long scan, but no two work on one file."""

    def __init__(self, index: Index, workers: Workers, home: Home, on_change: Callable[[], None]) -> None:
        self._index = index
        self._workers = workers
        self._home = os.path.realpath(home.path)
        self._secret = home.secret("id-key")
        self._drives = Drives(home)
        self._on_change = on_change
        self._configuring = asyncio.Lock()
        self._planning = asyncio.Lock()
        self._passes: dict[Pass, asyncio.Task[None]] = {}
        self._queued: set[str] = set()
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
        return not (self.problem or self._configuring.locked() or any(job.busy for job in self._passes))

    @property
    def sharing_ready(self) -> bool:
        """Work on private folders never shows here, since the network is told this."""
        if self._configuring.locked():
            return not any(folder.shared for folder in self._planner.folders)
        return not any(job.sharing for job in self._passes)

    async def configure(self, folders: list[Folder], languages: tuple[str, ...], rescan_seconds: float = 0) -> None:
        """On return, whatever is no longer shared is off the shared shelf, and what was removed is off the disk."""
        async with self._configuring:
            await self._stop_passes()
            self.languages = languages
            self._planner = Planner(folders, self._home, analysis_name(languages), self._secret)
            self.states = {folder.path: self.states.get(folder.path, FolderState()) for folder in folders}
            for path in self.watchers.keys() - self.states.keys():
                self.watchers.pop(path).stop()
            try:
                await self._disown(folders)
            finally:
                self._start(Pass(retry=may_work_now, announced=any(folder.shared for folder in folders)))
                self._timer = asyncio.create_task(self._rescan_now_and_then(rescan_seconds))

    async def scan(self, targets: Collection[str] | None = None, *, retry: bool = False) -> None:
        await asyncio.wait([self._start(Pass(None if targets is None else set(targets), bool if retry else never))])

    async def purge(self) -> None:
        await self._index.tidy(self._run_long, purge=True)

    async def close(self) -> None:
        await self._stop_passes()
        self._tidying.stop()
        for watcher in self.watchers.values():
            watcher.stop()
        for watcher in self.watchers.values():
            await asyncio.to_thread(watcher.join)

    async def _disown(self, folders: list[Folder]) -> None:
        def disowned() -> tuple[list[File], list[File]]:
            files = files_under(self._index.database.reader, b"")
            placed = [(file, folder_of(os.fsdecode(file.path), folders)) for file in files]
            unshared = [file for file, folder in placed if folder and not folder.shared and file.shelf == SHARED]
            return [file for file, folder in placed if not folder], unshared

        async with self._index.writing:
            removed, unshared = await self._index.read_aside(disowned)
        if unshared:
            await self._index.withdraw(unshared, PRIVATE)
        if removed:
            await self._index.remove(removed)
            await self.purge()

    async def _tidy(self) -> None:
        await self._index.tidy(self._run_long)
        release_memory()

    async def _run_long(self, function: Callable[..., None], *arguments: object) -> None:
        await self._workers.run(function, *arguments, seconds=1800)

    async def _stop_passes(self) -> None:
        timer, self._timer = self._timer, None
        if timer:
            timer.cancel()
        while self._passes:
            await _cancel(list(self._passes.values()))
        self._queued = set()

    def _heard(self, paths: set[str]) -> None:
        # The home may lie in a watched folder, and its databases change with every pass.
        folders = [home := Folder(self._home), *self._planner.folders]
        paths = {path for path in paths if folder_of(path, folders) is not home}
        paths = {str(Path(path).parent) if path.endswith(IGNORE_FILE) else path for path in paths}
        if paths and self._timer:
            if not self._queued:
                self._start(Pass(self._queued))
            self._queued.update(paths)

    async def _rescan_now_and_then(self, seconds: float) -> None:
        last = time.monotonic()
        while True:
            await asyncio.sleep(min(seconds or 2, 2))
            due = time.monotonic() - last > (seconds or max(_SHORTEST_RESCAN, self._scan_seconds / _RESCAN_SHARE))
            if not self._passes and (due or await asyncio.to_thread(self._replugged)):
                await asyncio.wait([self._start(Pass(quiet=True))])
                last = time.monotonic()

    def _replugged(self) -> bool:
        return any(watcher.outdated for watcher in list(self.watchers.values()))

    def _start(self, job: Pass) -> asyncio.Task[None]:
        task = self._passes[job] = asyncio.create_task(self._run(job))
        task.add_done_callback(lambda _: self._forget(job))
        return task

    def _forget(self, job: Pass) -> None:
        del self._passes[job]
        if job.work or (job.announced and not job.planned):
            job.end()
            self._on_change()

    async def _run(self, job: Pass) -> None:
        try:
            async with self._planning:
                if job.targets is self._queued:
                    self._queued = set()
                await self._plan(job)
            self._on_change()
            for work in list(job.work):
                async with Packer(self._index, self._workers, work.shelf, self.languages, self._count) as packer:
                    for file in work.restate:
                        await packer.restate(file)
                    await read_files(work.read, packer, self._workers)
                job.end(1)
                self._on_change()
            self.problem = "" if job.targets is None else self.problem
            self._tidying.nudge()
        except Exception as error:
            problem = f"indexing has stopped for now: {error}"
            if problem != self.problem:
                log.warning(problem, exc_info=not isinstance(error, SpinaError | WorkerFailed))
            self.problem = problem

    async def _plan(self, job: Pass) -> None:
        while True:
            others = {work: other for other in self._passes for work in other.work}
            plan = await self._survey(job)
            wrong = await asyncio.to_thread(overruled, others, plan, job.targets) if others else []
            if not wrong:
                break
            for work in wrong:
                job.take_over(others[work])
            await _cancel([self._passes[others[work]] for work in wrong if others[work] in self._passes])
        if plan.withdraw:
            await self._index.withdraw(plan.withdraw, PRIVATE)
        if removed := unclaimed(plan.remove, others):
            await self._index.remove(removed)
        job.take_on(unclaimed(plan.restate, others), unclaimed(plan.read, others))
        self.progress = self.progress if others else Progress()
        self.progress.files_total += sum(len(work.files) for work in job.work)
        # What another pass is working from may be out of date, so the same places are looked at again after it.
        places = set(self.states) if job.targets is None else job.targets
        for work in others:
            work.ended.add_done_callback(lambda _: self._heard(places))

    async def _survey(self, job: Pass) -> Plan:
        if job.targets is None or len(job.targets) > _MANY_TARGETS:
            job.targets = None
            await self._watch()
        index, planner, mounts = self._index, self._planner, self._drives.mounts
        async with index.writing:  # The last change of a pass that was stopped may still be under way.
            began = time.monotonic()
        plan = await index.read_aside(lambda: planner.plan(index.database.reader, job.targets, job.retry, mounts))
        self._scan_seconds = time.monotonic() - began if job.targets is None else self._scan_seconds
        self._take_stock(plan, job.targets)
        self._drives.remember(plan.mounts)
        return plan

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
            state.emptied = walk.folder.path in plan.emptied
            elsewhere = {path: name for path, name in state.held.items() if targets and not folder_of(path, looked_at)}
            state.held = elsewhere | {path: found.name for path, found in walk.found.items() if found.held}
            state.problems = (state.problems if targets else {}) | walk.problems

    def _count(self, files: int, documents: int) -> None:
        self.progress.files_done += files
        self.progress.documents_done += documents
        if any(len(shelf.segments) > _MANY_SEGMENTS for shelf in self._index.shelves.values()):
            self._tidying.nudge()


async def _cancel(tasks: Collection[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    if tasks:
        await asyncio.wait(tasks)
