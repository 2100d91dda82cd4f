"""Who is in the network. Every ultra-peer and standby holds all of it, and they pass changes on to each other."""

import asyncio
import time
from collections.abc import Callable, Iterator
from typing import Any

from msgspec.structs import replace

from protocol.errors import NotFound
from protocol.link import Link
from protocol.mirrors import MirrorPlan
from protocol.policy import Policy
from protocol.roster import Member, News, Revocation
from storage.members import Members

_RECORDS_PER_MESSAGE = 2000


class Roster:
    def __init__(self, store: Members, root: bytes) -> None:
        self.store = store
        self._root = root
        self._turn = asyncio.Lock()
        self.members: dict[str, Member] = {}
        self.revoked: dict[str, Revocation] = {}
        self.mirrors: dict[str, MirrorPlan] = {}
        self.policy = Policy()
        self._policy_changed = 0
        self.version = 0
        self._versions: dict[tuple[str, str], int] = {}
        self.listeners: set[Callable[[], None]] = set()
        self._apply(store.load())

    def name_of(self, member: str) -> str:
        return self.members[member].name if member in self.members else member

    def current(self) -> Iterator[Member]:
        return (member for member in self.members.values() if member.id not in self.revoked)

    def seats(self, group: str) -> list[Member]:
        """Who may be a group's ultra-peer: its own server, then its standbys by capacity."""
        seats = [member for member in self.current() if member.group == group and member.addresses]
        return sorted(seats, key=lambda member: (member.id != group, -member.capacity, member.id))

    def groups(self) -> list[str]:
        return sorted({member.group for member in self.current() if member.addresses})

    def find(self, who: str) -> list[Member]:
        """All of a person's devices, or else the one member with this name or id."""
        everyone = sorted(self.current(), key=lambda member: member.name)
        wanted = who.casefold()
        found = [member for member in everyone if member.person and member.person.casefold() == wanted]
        if not (found := found or [member for member in everyone if wanted in (member.id, member.name.casefold())]):
            raise NotFound(f"no member or person is called {who!r}; `spina members` lists them")
        return found

    def unused_name(self, name: str, holder: str = "") -> str:
        taken = {member.name.casefold() for member in self.current() if member.id != holder}
        names = [name[:60], *(f"{name[:60]}-{number}" for number in range(2, len(taken) + 3))]
        return next(name for name in names if name.casefold() not in taken)

    async def update(self, member: str, **fields: Any) -> None:
        async with self._turn:
            old = self.members[member]
            if (new := replace(old, **fields)) != old:
                stamp = "named" if "name" in fields else "changed"
                await self._keep(News([replace(new, **{stamp: later_than(getattr(old, stamp))})]))

    async def update_mirror(self, owner: str, change: Callable[[MirrorPlan], MirrorPlan]) -> None:
        """The plan is read in turn, so that a change which is still being stored cannot be undone."""
        async with self._turn:
            old = self.mirrors.get(owner, MirrorPlan(owner))
            if (new := change(old)) != old:
                await self._keep(News(mirrors=[replace(new, changed=later_than(old.changed))]))

    async def set_policy(self, policy: Policy) -> None:
        if policy != self.policy:
            await self.merge(News(policy=policy, policy_changed=later_than(self._policy_changed)))

    async def merge(self, news: News) -> None:
        async with self._turn:
            fresh = News(
                [merged for member in news.members if (merged := self._merged(member)) != self.members.get(member.id)],
                [item for item in news.revocations if item.member not in self.revoked and item.signer_id(self._root)],
                [
                    plan
                    for plan in news.mirrors
                    if plan.owner not in self.mirrors or plan.changed > self.mirrors[plan.owner].changed
                ],
            )
            if news.policy and news.policy_changed > self._policy_changed:
                fresh.policy, fresh.policy_changed = news.policy, news.policy_changed
            if fresh != News():
                await self._keep(fresh)

    def since(self, version: int) -> Iterator[News]:
        """What changed after `version`, in messages of bounded size."""
        changed = [key for key, at in self._versions.items() if at > version]
        for start in range(0, len(changed), _RECORDS_PER_MESSAGE):
            keys = changed[start : start + _RECORDS_PER_MESSAGE]
            members = [self.members[key] for kind, key in keys if kind == "member"]
            revocations = [self.revoked[key] for kind, key in keys if kind == "revocation"]
            yield News(members, revocations, [], self.policy, self._policy_changed)
        yield from (News(mirrors=[self.mirrors[key]]) for kind, key in changed if kind == "mirror")

    def _merged(self, theirs: Member) -> Member:
        mine = self.members.get(theirs.id, theirs)
        newest = max(mine, theirs, key=lambda member: member.changed)
        named = max(mine, theirs, key=lambda member: (member.named, member.name))
        return replace(newest, name=named.name, named=named.named)

    async def _keep(self, news: News) -> None:
        await self.store.store(news)
        self._apply(news)
        for listener in list(self.listeners):
            listener()

    def _apply(self, news: News) -> None:
        self.version += 1
        self.members |= {member.id: member for member in news.members}
        self.revoked |= {item.member: item for item in news.revocations}
        self.mirrors |= {plan.owner: plan for plan in news.mirrors}
        keys = [("member", member.id) for member in news.members]
        keys += [("revocation", item.member) for item in news.revocations]
        keys += [("mirror", plan.owner) for plan in news.mirrors]
        if news.policy:
            self.policy, self._policy_changed = news.policy, news.policy_changed
            keys.append(("policy", ""))
        self._versions |= dict.fromkeys(keys, self.version)


class NewsFeed:
    """Tells the server at the other end of one link whatever it has not been told."""

    def __init__(self, roster: Roster, link: Link) -> None:
        self._roster = roster
        self._link = link
        self._told = 0

    async def catch_up(self) -> None:
        version = self._roster.version
        for news in list(self._roster.since(self._told)):
            await self._link.request(news, 30)
        self._told = version


def later_than(stamp: int) -> int:
    """Milliseconds, but never backwards, whatever the clocks say."""
    return max(time.time_ns() // 10**6, stamp + 1)
