"""Serves searches, and relays what follows them. Nothing here stores or logs who asked for what."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from msgspec.structs import replace

from protocol.documents import ReadRaw, ReadText
from protocol.errors import BadInput, NotFound, Unreachable
from protocol.link import Handlers
from protocol.message import Request
from protocol.search import (
    RERANK_DEPTH,
    Answer,
    Ask,
    Describe,
    Description,
    Query,
    Results,
    Search,
    Stage,
    Statistics,
    Taste,
    owner_of,
)
from ultrapeer.directory import Directory
from ultrapeer.holders import Holder, terms_of
from ultrapeer.metrics import Metrics
from ultrapeer.roster import Roster
from ultrapeer.routing import Round, shortlist

DEADLINE_SECONDS = 1.8
_RELAY_SECONDS = 30.0


class Searches:
    def __init__(
        self,
        directory: Directory,
        roster: Roster,
        rerank: Callable[[Query, Statistics, Taste], Stage],
        metrics: Metrics,
    ) -> None:
        self._directory = directory
        self._roster = roster
        self._rerank = rerank
        self._metrics = metrics

    def for_neighbours(self) -> Handlers:
        """What a neighbour asks goes no further than this group, so no request can loop."""
        read = partial(self.read, groups=False)
        return {Ask: self._answer, Describe: partial(self.describe, groups=False), ReadRaw: read, ReadText: read}

    async def search(self, search: Search) -> Results:
        query, view, began = search.query, self._directory.view, time.perf_counter()
        if not query.scored:
            raise BadInput("a network search needs a word to look for")
        rows = view.holdings.look_up(terms_of(query))
        statistics = view.holdings.statistics(query, rows)
        ask = Ask(query, statistics, search.depth, 0.0, search.vectors, search.embeddings, DEADLINE_SECONDS)
        ask.budget = search.budget
        round = Round(ask, shortlist(view.holdings, ask, rows, groups=True), self._roster.name_of)
        candidates = await round.run()
        if search.taste:
            stage = self._rerank(query, statistics, search.taste)
            candidates = stage(candidates[:RERANK_DEPTH]) + candidates[RERANK_DEPTH:]

        coverage = round.coverage
        coverage.known, coverage.offline = view.known, view.offline
        coverage.indexing += view.indexing
        if view.analyses - {search.analysis}:
            others = [holder for holder in view.holdings.holders if holder.standing.analysis != search.analysis]
            coverage.indexing += [self._roster.name_of(holder.owner) for holder in others]
        coverage.indexing = sorted(set(coverage.indexing))
        self._metrics.searched(time.perf_counter() - began, coverage)
        return Results(candidates, statistics, coverage)

    async def _answer(self, ask: Ask) -> Answer:
        holdings, number = self._directory.view.holdings, self._directory.view.number
        prospects = shortlist(holdings, ask, holdings.look_up(terms_of(ask.query)), groups=False)
        round = Round(replace(ask, seconds=min(ask.seconds, DEADLINE_SECONDS)), prospects, self._roster.name_of)
        return Answer(await round.run(), number, round.coverage)

    async def describe(self, describe: Describe, *, groups: bool = True) -> list[Description]:
        """Whatever the owners say in time. The asker sees from the ids what is missing."""
        by_owner = self._directory.view.by_owner
        wanted: dict[Holder, list[str]] = defaultdict(list)
        for id in describe.ids:
            if (holder := by_owner.get(owner_of(id))) and (groups or not holder.is_group):
                wanted[holder].append(id)
        seconds = min(describe.seconds, _RELAY_SECONDS) * 0.9
        asked = {holder.link.send(Describe(ids, describe.query, seconds)): ids for holder, ids in wanted.items()}
        if not asked:
            return []
        done, late = await asyncio.wait(asked, timeout=seconds)
        for future in late:
            future.cancel()
        descriptions = [
            description
            for future in done
            if not future.exception()
            for description in future.result()
            if description.id in asked[future]
        ]
        for description in descriptions:
            description.peer = self._roster.name_of(owner_of(description.id))
        return descriptions

    def read(self, request: ReadRaw | ReadText, *, groups: bool = True) -> Awaitable[object]:
        owner = owner_of(request.id)
        holder = self._directory.view.by_owner.get(owner)
        if holder and (groups or not holder.is_group):
            return _relay(holder, request)
        if owner in self._roster.members and owner not in self._roster.revoked:
            raise Unreachable(f"{self._roster.name_of(owner)} is offline; try again when that computer is back")
        raise NotFound("there is no such document")


async def _relay(holder: Holder, request: Request[Any]) -> Any:
    """The request gets a new number, and nothing in it says who sent it."""
    try:
        return await asyncio.wait_for(holder.link.send(request), _RELAY_SECONDS)
    except TimeoutError:
        raise Unreachable("the document's owner did not answer; try again") from None
