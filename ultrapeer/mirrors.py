"""Finds a holder for each owner's mirror, and keeps holders told of what they should have."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import replace

from protocol.chores import Chore
from protocol.documents import Chunk
from protocol.errors import NotFound, Unreachable
from protocol.link import Handlers
from protocol.mirrors import (
    CheckMirror,
    FetchMirrored,
    KeepMirror,
    KeepOnly,
    MirrorPlan,
    MirrorState,
    OfferMirrors,
    WantMirror,
    digest_of,
)
from ultrapeer.holders import Holder
from ultrapeer.roster import Roster
from ultrapeer.sessions import Session, limited


class Mirrors:
    def __init__(self, roster: Roster, peers: Mapping[str, Session]) -> None:
        self._roster = roster
        self._peers = peers
        self._offers: dict[str, tuple[int, Chore]] = {}

    def handlers(self, session: Session) -> Handlers:
        member = session.identity.id
        return {
            WantMirror: partial(self._want, member),
            CheckMirror: lambda _: self._state(member),
            OfferMirrors: partial(self._offer, session),
            FetchMirrored: limited(session.downloading, partial(self._fetch, member)),
        }

    def nudge(self) -> None:
        for _, chore in self._offers.values():
            chore.nudge()

    def left(self, member: str) -> None:
        if offer := self._offers.pop(member, None):
            offer[1].stop()

    async def published(self, member: str, holder: Holder) -> None:
        def reported(plan: MirrorPlan) -> MirrorPlan:
            current = plan.holder == member and plan.digest == holder.standing.manifest
            return replace(plan, copied=not holder.standing.indexing) if current else plan

        await self._roster.update_mirror(holder.owner, reported)

    async def _want(self, owner: str, want: WantMirror) -> MirrorState:
        digest = digest_of(want.manifest)

        def wanted(plan: MirrorPlan) -> MirrorPlan:
            if not (want.manifest or owner in self._roster.mirrors):
                return plan
            copied = plan.copied and digest == plan.digest
            plan = replace(plan, manifest=want.manifest, digest=digest, size=want.size, whole=want.whole, copied=copied)
            return self._placed(plan)

        await self._roster.update_mirror(owner, wanted)
        return await self._state(owner)

    async def _state(self, owner: str) -> MirrorState:
        plan = self._roster.mirrors.get(owner)
        if not plan or not plan.manifest:
            return MirrorState(copied=True)
        await self._roster.update_mirror(owner, self._placed)
        plan = self._roster.mirrors[owner]
        if not plan.holder:
            mend = "raise its --mirror-quota" if self._offers.keys() - {owner} else "start one with --hold-mirrors"
            return MirrorState(problem=f"no peer in this group has room for {plan.size / 1e6:,.1f} MB; {mend}")
        name = self._roster.name_of(plan.holder)
        away = not plan.copied and plan.holder not in self._offers
        return MirrorState(plan.copied, name, f"{name}, which holds the mirror, is offline" if away else "")

    def _placed(self, plan: MirrorPlan) -> MirrorPlan:
        """A mirror stays where it is while it fits, and while its holder is merely away."""
        rooms = {holder: self._room(holder, plan.owner) for holder in self._offers if holder != plan.owner}
        fitting = [holder for holder, room in rooms.items() if room >= plan.size and plan.manifest]
        holder, owner = self._roster.members.get(plan.holder), self._roster.members[plan.owner]
        gone = not holder or holder.id in self._roster.revoked or holder.group != owner.group
        if plan.holder in fitting or (plan.manifest and not gone and plan.holder not in rooms):
            return plan
        return replace(plan, holder=max(fitting, key=rooms.__getitem__, default=""), copied=False)

    def _room(self, holder: str, but_for: str) -> int:
        return self._offers[holder][0] - sum(plan.size for plan in self._held_by(holder) if plan.owner != but_for)

    def _held_by(self, holder: str) -> list[MirrorPlan]:
        plans = self._roster.mirrors.values()
        return [plan for plan in plans if plan.holder == holder and plan.owner not in self._roster.revoked]

    async def _offer(self, session: Session, offer: OfferMirrors) -> None:
        holder, told = session.identity.id, dict[str, tuple[str, str]]()

        async def instruct() -> None:
            plans = self._held_by(holder)
            await session.link.request(KeepOnly([plan.owner for plan in plans]), 60)
            for owner in told.keys() - {plan.owner for plan in plans}:
                del told[owner]
            for plan in plans:
                name = self._roster.name_of(plan.owner)
                if told.get(plan.owner) != (plan.digest, name):
                    await session.link.request(KeepMirror(plan.owner, name, plan.manifest), 60)
                    told[plan.owner] = plan.digest, name

        self.left(holder)
        self._offers[holder] = offer.quota, (chore := Chore(instruct, session.link.close))
        for plan in self._held_by(holder):
            await self._roster.update_mirror(plan.owner, self._placed)
        await chore.flush()

    async def _fetch(self, holder: str, fetch: FetchMirrored) -> Chunk:
        if not any(plan.owner == fetch.owner for plan in self._held_by(holder)):
            raise NotFound("there is no such mirror")
        if not (owner := self._peers.get(fetch.owner)):
            raise Unreachable("the mirror's owner is offline")
        return await owner.link.request(fetch, 30)
