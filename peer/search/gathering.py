"""Gets candidates and their descriptions from wherever they are: the network, or this peer's own shelves."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from peer.library import Library, done
from peer.network.uplink import Uplink
from peer.search.request import Network
from protocol.errors import SpinaError, Unreachable
from protocol.merging import Merger
from protocol.search import Ask, Candidate, Coverage, Describe, Description, Query, Search, Statistics, owner_of
from storage.index.shelf import PRIVATE, SHARED

SEARCH_SECONDS = 2.1
TOTAL_SECONDS = 2.7


@dataclass
class Gathering:
    """One search's dealings with documents. `shared` are the network's statistics, once it has answered."""

    library: Library
    uplink: Uplink
    network: Network = field(default_factory=Network)
    statistics: Statistics = field(default_factory=Statistics)
    shared: Statistics | None = None
    private: set[str] = field(default_factory=set)
    began: float = field(default_factory=lambda: asyncio.get_running_loop().time())

    async def candidates(self, search: Search, *, everywhere: bool) -> list[Candidate]:
        query, index = search.query, self.library.index
        merger = Merger(search.depth, newest_first=query.newest_first)
        if everywhere:
            try:
                results = await self.uplink.link.request(search, SEARCH_SECONDS)
            except SpinaError as error:
                self.falls_short(f"Only this computer was searched, because {_about_ultrapeer(error)}.")
            else:
                self.shared = results.statistics
                self._note(results.coverage)
                merger.add(results.candidates)
        self.statistics = self.shared or index.shelf(SHARED).statistics(query)
        if index.shelf(PRIVATE).documents:
            self.statistics = self.statistics.plus(index.shelf(PRIVATE).statistics(query))
        for shelf in (PRIVATE,) if self.shared else (SHARED, PRIVATE):
            if index.shelf(shelf).documents:
                ask = Ask(query, self.statistics, search.depth, 0.0, search.vectors, search.embeddings)
                try:
                    found = (await done(self.library.search(ask, shelf))).candidates
                except Unreachable as error:
                    self.falls_short(f"Your {shelf} documents are left out, because {error}.")
                    continue
                for candidate in found if shelf == PRIVATE else ():
                    candidate.private = True
                    self.private.update(candidate.ids)
                merger.add(found)
        return merger.best()

    async def descriptions(self, candidates: Sequence[Candidate], query: Query) -> dict[str, Description]:
        own, others = list[str](), list[str]()
        for candidate in candidates:
            for id in candidate.ids:
                (own if owner_of(id) == self.library.owner else others).append(id)
        found = await done(self.library.describe(Describe(own, query))) if own else []
        if others:
            seconds = max(self.began + TOTAL_SECONDS - asyncio.get_running_loop().time(), 0.5)
            try:
                found += await self.uplink.link.request(Describe(others, query, seconds), seconds)
            except SpinaError as error:
                self.falls_short(f"Other members' hits are left out, because {_about_ultrapeer(error)}.")
            else:
                if not {description.id for description in found}.issuperset(others):
                    self.falls_short("A hit is left out, because its owner stopped answering or has just removed it.")
        return {description.id: description for description in found}

    def falls_short(self, reason: str) -> None:
        self.network.complete = False
        self.network.reasons.append(reason)

    def _note(self, coverage: Coverage) -> None:
        self.network = Network(coverage.known, coverage.asked, coverage.answered, coverage.offline, coverage.silent)
        self.network.route = coverage.route
        if coverage.silent:
            self.falls_short(
                f"{coverage.answered} of {coverage.asked} answered; no reply from {_listed(coverage.silent)}."
            )
        if coverage.offline:
            self.falls_short(f"Offline, and so not searched: {_listed(coverage.offline)}.")
        if coverage.indexing:
            self.falls_short(f"Still indexing, so the order may change: {_listed(coverage.indexing)}.")
        if coverage.skipped:
            self.network.approximate = True
            self.falls_short(f"Approximate: the budget left out {coverage.skipped} more that might have hits.")


def _about_ultrapeer(error: SpinaError) -> str:
    return str(error) if "ultra-peer" in str(error) else f"the ultra-peer failed to answer: {error}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
