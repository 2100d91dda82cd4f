"""Asks the most promising holders first, and then only those whose bound can still reach the k-th score."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from protocol.merging import Merger
from protocol.search import Answer, Ask, Candidate, Coverage, owner_of
from ultrapeer.holders import Holder, Holdings, Rows

_FIRST_WAVE = 2
_PATIENCE = 0.1
"""Seconds without any answer, after which everyone left is asked: a slow holder must not hold up the others."""
_HOP_SECONDS = 0.25


class Prospect(NamedTuple):
    promise: float
    bound: float
    holder: Holder
    number: int


def shortlist(holdings: Holdings, ask: Ask, rows: Rows, *, groups: bool) -> list[Prospect]:
    """The holders that may have a hit, the most promising last."""
    bounds, promise = holdings.prospects(ask.query, rows, ask.statistics)
    places = bounds.nonzero()[0]
    prospects = [
        Prospect(hope, bound, holdings.holders[place], holdings.numbers[place])
        for place, hope, bound in zip(places.tolist(), promise[places].tolist(), bounds[places].tolist(), strict=True)
        if groups or not holdings.holders[place].is_group
    ]
    return sorted(prospects, key=lambda prospect: prospect[:2])


class Round:
    """One query on its way through the holders. Answers are taken as they come, and each lets two more be asked."""

    def __init__(
        self, ask: Ask, prospects: list[Prospect], name_of: Callable[[str], str], patience: float = _PATIENCE
    ) -> None:
        self._patience = min(patience, ask.seconds)
        self._ask = ask
        self._left = prospects
        self._name_of = name_of
        self._loop = asyncio.get_running_loop()
        self._deadline = self._loop.time() + ask.seconds
        self._merger = Merger(ask.depth, ask.floor, newest_first=ask.query.newest_first)
        self._pending: dict[asyncio.Future[Answer], Prospect] = {}
        self._window = len(prospects) if ask.query.newest_first else _FIRST_WAVE
        self._budget = ask.budget or len(prospects)
        self._done: asyncio.Future[None] = self._loop.create_future()
        self.coverage = Coverage()

    async def run(self) -> list[Candidate]:
        self._timer = self._loop.call_later(self._patience, self._lose_patience)
        try:
            self._ask_more()
            await self._done
        finally:
            self._timer.cancel()
            pending, self._pending = self._pending, {}
            for future, prospect in pending.items():
                future.cancel()
                self._missed(prospect.holder)
        return self._merger.best()

    def _lose_patience(self) -> None:
        self._window += len(self._left)
        self._timer = self._loop.call_at(self._deadline, self._finish)
        self._ask_more()

    def _finish(self) -> None:
        if not self._done.done():
            self._done.set_result(None)

    def _ask_more(self) -> None:
        floor = self._merger.floor
        while self._left and len(self._pending) < self._window:
            prospect = self._left.pop()
            holder = prospect.holder
            if prospect.bound < floor:
                continue
            if not self._budget:
                self.coverage.skipped += 1
                continue
            self._budget -= 1
            ask = replace(self._ask, floor=floor, shelf=holder.shelf, seconds=0.0, budget=0)
            if holder.is_group:
                ask.seconds, ask.budget = max(self._deadline - self._loop.time() - _HOP_SECONDS, 0), self._ask.budget
            future = holder.link.send(ask)
            self._pending[future] = prospect
            future.add_done_callback(self._take)
        if not self._pending:
            self._finish()

    def _take(self, future: asyncio.Future[Answer]) -> None:
        if not (prospect := self._pending.pop(future, None)):
            return
        if future.exception():
            self._missed(prospect.holder)
        else:
            self._absorb(prospect, future.result())
        self._window += 1
        self._ask_more()

    def _missed(self, holder: Holder) -> None:
        self.coverage.asked += 1
        self.coverage.silent.append(self._name_of(holder.owner))

    def _absorb(self, prospect: Prospect, answer: Answer) -> None:
        holder, coverage = prospect.holder, self.coverage
        name = self._name_of(holder.owner)
        if holder.is_group and (theirs := answer.coverage):
            coverage.asked += theirs.asked
            coverage.answered += theirs.answered
            coverage.skipped += theirs.skipped
            coverage.silent += theirs.silent
            coverage.route += theirs.route
            coverage.indexing += theirs.indexing
        else:
            coverage.asked += 1
            coverage.answered += 1
            coverage.route.append(name)
        if answer.summary != prospect.number:
            coverage.indexing.append(name)
        if answer.candidates:
            self._merger.add(_vetted(answer.candidates[: self._ask.depth], "" if holder.is_group else holder.owner))


def _vetted(candidates: list[Candidate], owner: str) -> list[Candidate]:
    """A holder says what it has and how it scores. Lifts, reasons and other members' ids are not its to give."""
    for hit in candidates:
        if hit.lift or hit.why or hit.private:
            hit.lift, hit.why, hit.private = 0.0, [], False
        if owner and (len(hit.ids) > 1 or owner_of(hit.ids[0]) != owner):
            hit.ids = [id for id in hit.ids if owner_of(id) == owner]
    return [hit for hit in candidates if hit.ids]
