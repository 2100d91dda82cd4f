"""The group's features, as the rest of the ultra-peer sees them."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Self

import numpy as np
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey

from geometry.behaviour.places import order
from protocol.behaviour import EVERYTHING, Cell, Contribute, LedgerPart, Receipt, Standing, Vote, cell_key, task_pool
from protocol.errors import Refused, Violation
from protocol.policy import Policy
from protocol.search import Candidate, Query, Stage, Statistics, Taste
from protocol.tags import tag_of
from storage.ledgers import Address, Ledgers
from ultrapeer.features import cells
from ultrapeer.features.ranking import group_stage, key_weights

VOTES_AN_HOUR = 40_000
FIRST_PAGE = 10

Held = Callable[[int, str], bool]
"""Whether some shared document holds this stem. True also when the given document's owner is offline."""


class GroupFeatures:
    def __init__(self, ledgers: Ledgers, policy: Policy) -> None:
        self.policy = policy
        self._ledgers = ledgers
        self._turn = asyncio.Lock()
        self._spent: dict[str, tuple[int, int]] = {}
        self._searches = self._changed = 0

    @classmethod
    async def open(cls, folder: Path, policy: Policy, *, writing: bool = True) -> Self:
        """An ultra-peer goes on with the ledger that it was writing. A standby, not `writing`, only keeps copies."""
        features = cls(await Ledgers.open(folder / "ledgers.db"), policy)
        if writing and not features._ledgers.mine():
            await features.begin_ledger()
        return features

    async def close(self) -> None:
        await self._ledgers.database.close()

    def stage(self, query: Query, statistics: Statistics, taste: Taste) -> Stage:
        weights = key_weights(self.policy, query, statistics, taste.task)
        lift = group_stage(self._ledgers.sums, weights, taste, cells.this_month())

        def counted(candidates: list[Candidate]) -> list[Candidate]:
            page = order(np.array([candidate.lift for candidate in lift(candidates)]))[:FIRST_PAGE]
            self._searches += 1
            self._changed += page != list(range(len(page)))
            return candidates

        return counted

    @property
    def share_changed(self) -> float:
        """Of the searches since this node started, the share whose first page the group's evidence changed."""
        return self._changed / max(self._searches, 1)

    def resume(self, member: str) -> Standing:
        if not (ledger := self._ledgers.mine()):
            raise Refused("this node is not the group's ultra-peer now; contribute again later")
        return Standing(ledger.id, self._ledgers.last_batch(ledger.id, member))

    async def contribute(self, batch: Contribute, member: str, tag_key: RSAPublicKey, held: Held) -> Receipt:
        async with self._turn:
            if batch.number <= self._ledgers.last_batch(batch.ledger, member):
                return Receipt("counted")
            ledger = self._ledgers.mine()
            if not ledger or ledger.id != batch.ledger:
                copy = self._ledgers.all().get(batch.ledger)
                return Receipt("closed" if copy and copy.closed else "unknown")
            self._charge(member, len(batch.votes))
            listed = {EVERYTHING, *map(task_pool, self.policy.tasks)}
            votes = [vote for vote in batch.votes if vote.pool in listed or held(vote.pool, vote.document)]
            changed = await asyncio.to_thread(self._tally, ledger.id, votes, tag_key)
            await self._ledgers.write(ledger, member, batch.number, changed)
            return Receipt("counted")

    def _charge(self, member: str, votes: int) -> None:
        hour = int(time.monotonic() // 3600)
        then, spent = self._spent.get(member, (hour, 0))
        spent = (spent if then == hour else 0) + max(votes, 10)
        if spent > VOTES_AN_HOUR:
            raise Refused("this member has contributed all that it may for now; the rest is sent within an hour")
        self._spent[member] = hour, spent

    def _tally(self, ledger: int, votes: list[Vote], tag_key: RSAPublicKey) -> list[Cell]:
        changed: dict[Address, Cell] = {}
        month = cells.this_month()
        for vote in votes:
            address = cell_key(self.policy, vote.pool), vote.document
            tag = tag_of(tag_key, vote.signature, *address)
            copies = self._ledgers.cells(address)
            cell = changed.setdefault(address, copies.pop(ledger, Cell(*address)))
            cells.add(cell, list(copies.values()), vote, tag, month, self.policy.min_contributors)
        return list(changed.values())

    async def begin_ledger(self, *, restored: bool = False) -> None:
        """For a new term. A ledger from a backup is left open, since its writer may have gone on after the backup."""
        async with self._turn:
            await self._ledgers.hand_over(close=not restored, begin=True)

    async def close_ledger(self) -> None:
        """On stepping down."""
        async with self._turn:
            await self._ledgers.hand_over(close=True, begin=False)

    def versions(self) -> dict[int, int]:
        return {ledger.id: ledger.version for ledger in self._ledgers.all().values()}

    def changes(self, versions: Mapping[int, int]) -> Iterator[LedgerPart]:
        """The parts, each under a megabyte, to `merge` in this order into a node that has these versions."""
        return self._ledgers.changes(versions)

    async def merge(self, part: LedgerPart) -> None:
        if any(len(cell.used) % cells.ROW_BYTES or len(cell.held) % cells.ROW_BYTES for cell in part.cells):
            raise Violation("a copied ledger has cells of another shape; upgrade every ultra-peer and standby")
        async with self._turn:
            await self._ledgers.merge(part)
