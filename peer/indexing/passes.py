"""What each pass over the folders has in hand. Whether the peer is ready follows from these alone."""

import asyncio
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from peer.indexing.planning import Plan, Retry
from storage.index.files import File
from storage.index.shelf import PRIVATE, SHARED


def never(skipped: bytes) -> bool:
    return False


@dataclass(eq=False)
class Work:
    """One shelf's part of a plan. No other pass may touch its files until it has `ended`."""

    shelf: str
    restate: list[File]
    read: list[File]
    ended: asyncio.Future[None] = field(default_factory=asyncio.Future)

    @property
    def files(self) -> list[File]:
        return self.restate + self.read


@dataclass(eq=False)
class Pass:
    """It looks at the `targets`, or with None at everything.

    Until it has planned, a `quiet` one leaves the peer ready, and an `announced` one counts as work on shared folders.
    """

    targets: set[str] | None = None
    retry: Retry = never
    quiet: bool = False
    announced: bool = False
    planned: bool = False
    work: list[Work] = field(default_factory=list)

    @property
    def busy(self) -> bool:
        return bool(self.work) if self.planned else not self.quiet

    @property
    def sharing(self) -> bool:
        return any(work.shelf == SHARED for work in self.work) if self.planned else self.announced

    def take_on(self, restate: Sequence[File], read: Sequence[File]) -> None:
        """Shared files go first, since others wait for them."""
        for shelf in (SHARED, PRIVATE):
            work = Work(shelf, [f for f in restate if f.shelf == shelf], [f for f in read if f.shelf == shelf])
            self.work += [work] if work.files else []
        self.planned = True

    def take_over(self, other: "Pass") -> None:
        self.targets = None if self.targets is None or other.targets is None else self.targets | other.targets
        self.quiet, self.announced = False, True

    def end(self, count: int | None = None) -> None:
        """Lets go of the first parts of its work, or of all."""
        for work in self.work[:count]:
            work.ended.set_result(None)
        del self.work[:count]


def unclaimed(files: Sequence[File], works: Collection[Work]) -> list[File]:
    """Paths count as well as ids: two plans may give one new file two ids."""
    claimed = {mark for work in works if files for file in work.files for mark in (file.id, file.path)}
    return [file for file in files if file.id not in claimed and file.path not in claimed]


def overruled(works: Collection[Work], plan: Plan, targets: Collection[str] | None) -> list[Work]:
    """The work that would go on to share a file which this later plan finds ignored, held back, private or deleted."""
    taken_back = {file.id for file in (*plan.remove, *plan.withdraw)}
    shared = {path for walk in plan.walks for path, found in walk.found.items() if found.shared}
    looked_at = ("",) if targets is None else tuple(target.rstrip(os.sep) + os.sep for target in targets)

    def wrong(file: File) -> bool:
        path = os.fsdecode(file.path)
        left_out = path not in shared and (path + os.sep).startswith(looked_at) and os.path.lexists(path)
        return left_out or file.id in taken_back

    return [work for work in works if work.shelf == SHARED and any(map(wrong, work.files))]
