"""What outlasts a term: the state that an ultra-peer writes and its standbys keep a copy of."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from protocol.chores import Chore
from protocol.errors import Revoked
from protocol.link import Handlers, Link
from protocol.membership import Hello, Notice
from protocol.roster import CopyLedger, ListLedgers, News, Revocation
from storage.credentials import Credentials
from storage.home import Home
from storage.members import Members
from ultrapeer.features.group import GroupFeatures
from ultrapeer.roster import NewsFeed, Roster

_TERM = "term.json"

log = logging.getLogger(__name__)


@dataclass
class Records:
    home: Home
    credentials: Credentials
    roster: Roster
    features: GroupFeatures
    term: int
    """The highest term of this group that this node has led or followed."""

    @classmethod
    async def open(cls, home: Home, credentials: Credentials) -> "Records":
        roster = Roster(await Members.open(home.path), credentials.root)
        try:
            writing = credentials.identity.enrolment.role == "ultrapeer"
            features = await GroupFeatures.open(home.path, roster.policy, writing=writing)
        except BaseException:
            await roster.store.close()
            raise
        roster.listeners.add(lambda: setattr(features, "policy", roster.policy))
        return cls(home, credentials, roster, features, home.read_json(_TERM) or 0)

    @property
    def revoked(self) -> bool:
        return self.credentials.id in self.roster.revoked

    async def revoke(self, members: list[str]) -> None:
        key, certificate = self.credentials.key, self.credentials.certificate
        await self.roster.merge(News(revocations=[Revocation.signed(member, key, certificate) for member in members]))

    async def connect(self, addresses: Sequence[str], hello: Hello, handlers: Handlers) -> tuple[Link, Notice]:
        """To another server. If that says this one is revoked, the roster notes it, so that its peers hear too."""
        try:
            return await self.credentials.connect(addresses, hello, handlers)
        except Revoked:
            if not self.revoked:
                log.warning("This server has been revoked, so it serves no peers.")
                await self.revoke([self.credentials.id])
            raise

    def note_term(self, term: int) -> None:
        if term > self.term:
            self.home.write_json(_TERM, term)
            self.term = term

    async def begin_term(self, after: int = 0) -> None:
        self.note_term(max(self.term, after) + 1)
        await self.features.begin_ledger()

    def notice(self, group: str, present: frozenset[str] = frozenset()) -> Notice:
        """Standbys that are `present` come first in the succession, so that nobody waits for one that is off."""
        seats = self.roster.seats(group)
        standbys = sorted((seat for seat in seats if seat.id != group), key=lambda seat: seat.id not in present)
        addresses = [address for seat in seats for address in seat.addresses]
        servers = [member for member in self.roster.members.values() if member.role != "peer"]
        revoked = sorted(server.id for server in servers if server.id in self.roster.revoked)
        succession = [seat.id for seat in standbys]
        return Notice(group, addresses[:64], self.roster.policy, succession, revoked, self.term, self.credentials.id)

    async def close(self) -> None:
        await self.features.close()
        await self.roster.store.close()


class Replication:
    """Keeps an ultra-peer and a standby alike. Both ends run it, since either may have led while they were apart."""

    def __init__(self, records: Records, link: Link) -> None:
        self._records = records
        self._link = link
        self._news = NewsFeed(records.roster, link)
        self.chore = Chore(self._catch_up, link.close)
        records.roster.listeners.add(self.chore.nudge)
        link.closed.add_done_callback(self._stop)

    @staticmethod
    def handlers(records: Records) -> Handlers:
        return {
            News: records.roster.merge,
            ListLedgers: lambda _: records.features.versions(),
            CopyLedger: lambda copy: records.features.merge(copy.part),
        }

    async def _catch_up(self) -> None:
        await self._news.catch_up()
        with closing(self._records.features.changes(await self._link.request(ListLedgers()))) as parts:  # type: ignore[type-var]
            for part in parts:
                await self._link.request(CopyLedger(part), 60)

    def _stop(self, _: object) -> None:
        self._records.roster.listeners.discard(self.chore.nudge)
        self.chore.stop()
