"""Delivers contributions exactly once: a batch is bound to one ledger on disk before it is first sent."""

import asyncio
import time
from collections.abc import Callable

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey

from peer.behaviour.feedback import IsShared
from peer.behaviour.history import Model
from peer.behaviour.votes import signed, votes_of
from protocol.behaviour import Contribute, Resume, Standing, Vote, pools
from protocol.link import Link
from protocol.policy import Policy
from storage.visits import Report, Visits

BATCH_VOTES = 1000
SECONDS = 20.0


class Outbox:
    def __init__(self, visits: Visits, writing: asyncio.Lock, model: Callable[[], Model], is_shared: IsShared) -> None:
        self._visits = visits
        self._writing = writing
        self._model = model
        self._is_shared = is_shared
        self._sending = asyncio.Lock()

    def pending(self, policy: Policy) -> list[Vote]:
        """Exactly what would be sent now, but for the signatures."""
        batches = [self._still_shared(batch.votes) for batch in self._visits.outbox()]
        reports = self._visits.owing()
        while reports:
            chosen = _one_batch(reports, policy)
            batches.append(votes_of(chosen, self._model(), policy, self._is_shared))
            reports = reports[len(chosen) :]
        return [vote for votes in batches for vote in votes]

    def _still_shared(self, votes: list[Vote]) -> list[Vote]:
        return [vote for vote in votes if self._is_shared(vote.document)]

    async def send(self, link: Link, policy: Policy, tag_key: RSAPrivateKey, quiet_s: float) -> int:
        async with self._sending:
            sent, until = 0, time.time() - quiet_s
            asked: set[int] = set()
            while True:
                closed = None
                # The batch for the current ledger is the newest, and must be settled before another is bound to it.
                for batch in reversed(self._visits.outbox()):
                    if batch.number in asked:
                        continue
                    votes = await asyncio.to_thread(signed, self._still_shared(batch.votes), policy, tag_key)
                    receipt = await link.request(Contribute(batch.ledger, batch.number, votes), seconds=SECONDS)
                    if receipt.outcome == "counted":
                        await self._visits.acknowledge(batch)
                        sent += len(votes)
                    elif receipt.outcome == "closed":
                        closed = batch
                    else:
                        asked.add(batch.number)
                if not closed and not self._due(until):
                    return sent
                if not await self._bind(await link.request(Resume(), seconds=SECONDS), closed, policy, until):
                    return sent

    def _due(self, until: float) -> list[Report]:
        return [report for report in self._visits.owing() if report.updated <= until]

    async def _bind(self, standing: Standing, closed: Contribute | None, policy: Policy, until: float) -> bool:
        async with self._writing:
            outbox = self._visits.outbox()
            if any(batch.ledger == standing.ledger for batch in outbox):
                return False
            number = max(standing.last, self._visits.setting("last_batch", 0)) + 1
            if closed and closed in outbox:
                await self._visits.bind(
                    Contribute(standing.ledger, number, closed.votes), time.time(), [], closed.ledger
                )
            elif reports := _one_batch(self._due(until), policy):
                votes = votes_of(reports, self._model(), policy, self._is_shared)
                for report in reports:
                    report.owed = {}
                await self._visits.bind(Contribute(standing.ledger, number, votes), reports[0].time, reports)
            return True


def _one_batch(reports: list[Report], policy: Policy) -> list[Report]:
    size = 0
    for count, report in enumerate(reports, 1):
        size += len(report.owed) * len(pools(policy, report.stems, report.task))
        if size >= BATCH_VOTES:
            return reports[:count]
    return reports
