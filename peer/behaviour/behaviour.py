"""The user's behaviour, as the rest of the peer sees it."""

import asyncio
import math
import time
from pathlib import Path
from typing import Literal, Self

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from peer.behaviour.feedback import Feedback, IsShared, Searched, owe, report_of
from peer.behaviour.history import History, Need
from peer.behaviour.outbox import Outbox
from peer.behaviour.ranking import own_stage, taste_of
from protocol.link import Link
from protocol.policy import Policy
from protocol.search import Query, Stage, Statistics, Taste
from storage.visits import Report, Visits

RETENTION_DAYS = 90
DAY = 86_400


class Behaviour:
    def __init__(self, visits: Visits, is_shared: IsShared) -> None:
        self.visits = visits
        self.history = History(visits.reports())
        self._is_shared = is_shared
        self._writing = asyncio.Lock()
        self.outbox = Outbox(visits, self._writing, lambda: self.history.model, is_shared)

    @classmethod
    async def open(cls, folder: Path, is_shared: IsShared) -> Self:
        behaviour = cls(await Visits.open(folder / "visits.db"), is_shared)
        await behaviour.expire()
        return behaviour

    async def close(self) -> None:
        await self.visits.database.close()

    @property
    def paused(self) -> bool:
        return bool(self.visits.setting("paused", 0))

    @property
    def retention_days(self) -> int:
        return self.visits.setting("retention_days", RETENTION_DAYS)

    @property
    def oldest_kept(self) -> float:
        return time.time() - DAY * self.retention_days

    async def keep(self, *, paused: bool | None = None, retention_days: int | None = None) -> None:
        for name, value in (("paused", paused), ("retention_days", retention_days)):
            if value is not None:
                await self.visits.set(name, value)
        await self.expire()

    async def record(self, feedback: Feedback, searched: Searched, *, contributing: bool) -> bool:
        """On disk when it returns, unless recording is paused, which gives False."""
        if self.paused:
            return False
        async with self._writing:
            earlier = self.visits.report(feedback.report_id or "")
            report = report_of(feedback, searched, earlier, time.time())
            if contributing and feedback.scope == "network" and feedback.query:
                owe(report, searched, earlier, self._is_shared)
            await self.visits.save([report])
            self.history.add(report)
        # Fitted now, so that no search waits for it.
        self.history.model.direction(report.task)
        return True

    def taste(self, mode: Literal["pg", "gg", "default"], task: str, policy: Policy) -> Taste:
        return taste_of(self.history, mode, task, policy)

    def stage(self, query: Query, task: str, statistics: Statistics, *, alone: bool = False) -> Stage:
        """P/P. It is `alone` when no group evidence is applied beside it."""
        return own_stage(self.history, Need(query, task, statistics), alone=alone)

    async def contribute(self, link: Link, policy: Policy, tag_key: RSAPrivateKey, *, quiet_s: float = 0) -> int:
        """Send what is pending, but for reports that grew in the last `quiet_s`. Returns the votes acknowledged."""
        return await self.outbox.send(link, policy, tag_key, quiet_s)

    async def withdraw(self) -> None:
        """For when contributing is turned off."""
        async with self._writing:
            await self.visits.withdraw()

    async def adopt(self, reports: list[Report]) -> int:
        """Add imported reports that are new and within the retention. They are never contributed."""
        oldest = self.oldest_kept
        async with self._writing:
            new = [report for report in reports if report.time >= oldest and not self.visits.report(report.id)]
            await self.visits.save(new)
            self.history = History(self.visits.reports())
        return len(new)

    async def expire(self) -> None:
        await self.erase(before=self.oldest_kept)

    async def erase(self, before: float = math.inf, report_id: str | None = None) -> int:
        async with self._writing:
            if erased := await self.visits.erase(before, report_id):
                self.history = History(self.visits.reports())
        return erased
