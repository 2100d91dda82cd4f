"""Which holders stand for which members right now, and who is therefore missing."""

import asyncio
from collections.abc import Callable

from geometry.summary import Summary, combine
from protocol.chores import Chore
from protocol.summaries import Standing
from storage.memory import release_memory
from ultrapeer.holders import Holder, Holdings, TermTable
from ultrapeer.roster import Roster

_SETTLE_SECONDS = 0.3


class View:
    """A snapshot, so that one search sees one network. A mirror counts only while its owner is away."""

    def __init__(self, holders: set[Holder], roster: Roster, table: TermTable) -> None:
        self.own = Standing()
        self.number = 0
        """The number of this group's summary, and `own` is what goes with it."""
        self.by_owner: dict[str, Holder] = {}
        self.online: set[str] = set()
        active, indexing, partly = [], [], set[str]()
        for holder in sorted(holders, key=lambda holder: (bool(holder.shelf), holder.is_group, holder.owner)):
            standing = holder.standing if holder.is_group else self._standing_of(holder, roster)
            if not standing:
                continue
            active.append(holder)
            self.by_owner.update({owner: holder for owner in standing.owners if owner not in self.by_owner})
            self.online.update(set(standing.owners) - set(standing.mirrored))
            indexing += standing.indexing
            partly.update(standing.partly)
            if not holder.is_group:
                for name in ("owners", "indexing", "mirrored", "partly"):
                    getattr(self.own, name).extend(getattr(standing, name))
        self.holdings = Holdings(active, table)
        self.analyses = {holder.standing.analysis for holder in self.holdings.holders}
        self.local = [holder.summary for holder in self.holdings.holders if not holder.is_group]
        analyses = {holder.standing.analysis for holder in self.holdings.holders if not holder.is_group}
        self.own.analysis = "mixed" if len(analyses) > 1 else "".join(analyses)
        sharers = [member for member in roster.current() if member.documents]
        self.known = len(sharers)
        self.offline = sorted(
            member.name for member in sharers if member.id not in self.by_owner or member.id in partly
        )
        self.indexing = sorted(map(roster.name_of, indexing))

    def _standing_of(self, holder: Holder, roster: Roster) -> Standing | None:
        """What a peer says of itself is taken only as far as it concerns that peer."""
        owner = [holder.owner]
        unfinished = owner if holder.standing.indexing else []
        if holder.owner in roster.revoked:
            return None
        if not holder.shelf:
            return Standing(owner, unfinished)
        plan = roster.mirrors.get(holder.owner)
        if holder.owner in self.by_owner or not plan or not plan.manifest or plan.digest != holder.standing.manifest:
            return None
        return Standing(owner, mirrored=owner, partly=unfinished if plan.whole else owner)


class Directory:
    """Summaries are held here, in memory, and only while their holder is connected."""

    def __init__(self, roster: Roster, on_change: Callable[[], None]) -> None:
        self._roster = roster
        self._on_change = on_change
        self.holders: set[Holder] = set()
        self._table = TermTable()
        self._view: View | None = None
        self._rebuilding = Chore(self._rebuild)
        self._local: list[Summary] = []
        self._number = 0
        self._combined = 0, Summary()
        self._combining = asyncio.Lock()

    @property
    def view(self) -> View:
        if not self._view:
            self._view = View(self.holders, self._roster, self._table)
            if self._view.local != self._local:
                self._local, self._number = self._view.local, self._number + 1
            self._view.number = self._number
        return self._view

    def changed(self) -> None:
        self._view = None
        self._rebuilding.nudge()
        self._on_change()

    def remove(self, holders: list[Holder]) -> None:
        self.holders.difference_update(holders)
        self.changed()

    async def group_summary(self) -> tuple[int, Summary]:
        async with self._combining:
            if self._combined[0] != (number := self.view.number):
                self._combined = number, await asyncio.to_thread(combine, self._local)
            return self._combined

    async def _rebuild(self) -> None:
        # Waits longer as the table grows, so that a stream of small changes cannot keep a core busy.
        await asyncio.sleep(_SETTLE_SECONDS + len(self._table.sources) / 2e6)
        holdings = self.view.holdings
        if holdings.loose or holdings.outdated:
            self._table = await asyncio.to_thread(TermTable, holdings.summaries)
            self._view = None
            del holdings
            release_memory()

    def close(self) -> None:
        self._rebuilding.stop()
