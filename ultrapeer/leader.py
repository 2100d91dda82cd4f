"""A node while it is its group's ultra-peer: it takes connections and gives each the handlers of its purpose."""

import asyncio
import time
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from protocol.certificates import Identity
from protocol.chores import Chore
from protocol.documents import ReadRaw, ReadText
from protocol.errors import Refused, SpinaError
from protocol.link import Handlers, Link
from protocol.membership import (
    Capacity,
    Enrol,
    Enrolled,
    Hello,
    ListGroups,
    ListMembers,
    Notice,
    Ping,
    Presence,
    Renew,
)
from protocol.roster import Certify, News
from protocol.search import Describe, Search
from protocol.summaries import Publish
from ultrapeer import capacity, overview
from ultrapeer.admission import Admission
from ultrapeer.contributions import Contributions
from ultrapeer.directory import Directory
from ultrapeer.door import Door
from ultrapeer.metrics import Metrics
from ultrapeer.mirrors import Mirrors
from ultrapeer.neighbours import Neighbours
from ultrapeer.records import Records, Replication
from ultrapeer.searches import Searches
from ultrapeer.sessions import Session, limited

_SPREAD_SECONDS = 3.0


class Leader:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._roster = records.roster
        self._group = records.credentials.notice.group
        self.sessions: dict[str, dict[str, Session]] = {"peer": {}, "standby": {}, "neighbour": {}}
        self._replicas: dict[Session, Replication] = {}
        self._notice: Notice | None = None
        self._departed: set[str] = set()
        self._noting = Chore(self._note_departures)
        self.metrics = Metrics()
        self.directory = Directory(self._roster, lambda: self.neighbours.nudge())
        self._searches = Searches(self.directory, self._roster, records.features.stage, self.metrics)
        self.neighbours: Neighbours = Neighbours(records, self.directory, self._searches.for_neighbours())
        self.admission = Admission(records, self.neighbours.ask_root)
        self._contributions = Contributions(records, self.directory, self.spread)
        self._mirrors = Mirrors(self._roster, self.sessions["peer"])
        self._door = Door(records.credentials, self._enrol, self._greet)

    async def open(self, address: str) -> str:
        address = await self._door.open(address)
        self._roster.listeners.add(self._follow_roster)
        self._follow_roster()
        return address

    def close(self) -> None:
        self._roster.listeners.discard(self._follow_roster)
        self._door.close()
        self._noting.stop()
        self.neighbours.close()
        self.directory.close()
        for session in self.everyone():
            session.link.close("the ultra-peer is stopping", flush=True)

    def everyone(self) -> list[Session]:
        return [session for sessions in self.sessions.values() for session in sessions.values()]

    def presences(self) -> list[Presence]:
        servers = {self._records.credentials.id, *(s.identity.id for s in self.sessions["neighbour"].values())}
        return overview.presences(self._records, self.directory, servers)

    async def spread(self) -> None:
        """Waits a bounded time for neighbours and standbys to have what this node has."""
        if self._replicas or self.neighbours.connected:
            with suppress(TimeoutError):
                async with asyncio.timeout(_SPREAD_SECONDS):
                    await asyncio.gather(self.neighbours.flush(), *(r.chore.flush() for r in self._replicas.values()))

    async def tell_peers(self) -> None:
        self._check_notice()
        await asyncio.gather(*(session.telling.flush() for session in self._listeners()))

    async def _enrol(self, enrol: Enrol) -> Enrolled:
        chain = await self.admission.enrol(enrol)
        await self.spread()
        return Enrolled(chain, self._notice_for(""))

    async def _greet(self, link: Link, identity: Identity, hello: Hello) -> Notice:
        await self.admission.admit(identity, hello)
        if hello.purpose == "standby":
            await self._settle_terms(identity, hello)
        key = hello.group if hello.purpose == "neighbour" else identity.id
        while old := self.sessions[hello.purpose].get(key):
            await self._displace(old, identity, hello)
        session = self.sessions[hello.purpose][key] = Session(link, identity, hello, self._notice_for)
        link.closed.add_done_callback(lambda _: self._leave(session))
        link.serve(self._handlers(session))
        if hello.purpose == "peer":
            await self._roster.update(identity.id, group=self._group, seen=_this_minute())
        elif hello.purpose == "standby":
            self._replicas[session] = Replication(self._records, link)
            self._replicas[session].chore.nudge()
            self._check_notice()
        if self._records.revoked:
            session.telling.nudge()
        return session.notice

    def _handlers(self, session: Session) -> Handlers:
        handlers: Handlers
        identity = session.identity
        publish = partial(self._publish, session)
        match session.hello.purpose:
            case "peer":
                read = limited(session.downloading, self._searches.read)
                handlers = {
                    Publish: publish,
                    Search: limited(session.searching, self._searches.search),
                    Describe: limited(session.searching, self._searches.describe),
                    ReadRaw: read,
                    ReadText: read,
                    ListMembers: lambda _: self.presences(),
                    ListGroups: limited(
                        session.downloading, lambda _: overview.profiles(self._records, self.directory)
                    ),
                    **self._contributions.handlers(session.identity),
                    **self._mirrors.handlers(session),
                }
            case "standby":
                handlers = {Capacity: partial(self._rank_standby, session), **Replication.handlers(self._records)}
            case "neighbour":
                handlers = {News: self._roster.merge, Certify: self.admission.sign_with_root}
                handlers = handlers if session.hello.group == self._group else {**handlers, Publish: publish}
        return {**handlers, Renew: lambda _: self.admission.certify(identity.public_key, identity.enrolment)}

    async def _settle_terms(self, standby: Identity, hello: Hello) -> None:
        """The highest term wins. A group's own server outbids any, so it leads again as soon as it is back."""
        records = self._records
        outranked = (hello.term, standby.id) > (records.term, records.credentials.id)
        if hello.leading and outranked and records.credentials.id != self._group:
            raise Refused("your term is the higher one; this node will follow you")
        if hello.term > records.term or (hello.leading and hello.term == records.term):
            await records.begin_term(hello.term)

    async def _displace(self, old: Session, identity: Identity, hello: Hello) -> None:
        """A connection that still answers is not a stale one, so a second start under its identity is a clone."""
        if old.hello.instance != hello.instance and (old.identity.id == identity.id or old.hello.term >= hello.term):
            try:
                await old.link.request(Ping(), 1.5)
            except SpinaError:
                pass
            else:
                raise Refused(
                    "another computer is connected with this identity, as when a home folder has been copied; "
                    "on the copy, run `spina identity --new` and join with a new invitation"
                )
        old.link.close("it connected again")
        self._leave(old)

    def _leave(self, session: Session) -> None:
        purpose = session.hello.purpose
        key = session.hello.group if purpose == "neighbour" else session.identity.id
        if self.sessions[purpose].get(key) is not session:
            return
        del self.sessions[purpose][key]
        session.telling.stop()
        self.directory.remove(list(session.holders.values()))
        if purpose == "peer":
            self._mirrors.left(key)
            self._departed.add(key)
            self._noting.nudge()
        elif self._replicas.pop(session, None):
            self._check_notice()

    async def _note_departures(self) -> None:
        while self._departed:
            await self._roster.update(self._departed.pop(), seen=_this_minute())

    async def _publish(self, session: Session, publish: Publish) -> None:
        member = session.identity.id
        plan = self._roster.mirrors.get(publish.shelf)
        if not (holder := await session.receive(publish)):
            return
        if publish.shelf and not (plan and plan.holder == member):
            self.directory.remove([holder])
            return
        self.directory.holders.add(holder)
        self.directory.changed()
        if holder.shelf:
            await self._mirrors.published(member, holder)
        elif not holder.is_group:
            await self._roster.update(member, documents=publish.documents)
        if not holder.is_group:
            await self.spread()

    async def _rank_standby(self, session: Session, offered: Capacity) -> None:
        await self._roster.update(session.identity.id, addresses=offered.addresses, capacity=capacity.score(offered))
        await self.spread()
        await self.tell_peers()

    def _follow_roster(self) -> None:
        for session in self.everyone() if self._roster.revoked else ():
            if session.identity.id in self._roster.revoked:
                session.link.close("revoked")
        self.directory.changed()
        self.neighbours.follow_roster()
        self._mirrors.nudge()
        self._check_notice()

    def _check_notice(self) -> None:
        before, self._notice = self._notice, self._records.notice(self._group, frozenset(self.sessions["standby"]))
        for session in self._listeners():
            if before != self._notice or session.notice.your_name != self._roster.name_of(session.identity.id):
                session.telling.nudge()

    def _listeners(self) -> list[Session]:
        return [*self.sessions["peer"].values(), *self.sessions["standby"].values()]

    def _notice_for(self, member: str) -> Notice:
        notice = self._notice or self._records.notice(self._group)
        return replace(notice, term=self._records.term, your_name=self._roster.name_of(member))


def _this_minute() -> int:
    return int(time.time()) // 60 * 60
