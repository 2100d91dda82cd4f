"""`members.db`: the roster that servers share, and the invitations that this one has issued."""

import os
import time
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from protocol.certificates import Role
from protocol.errors import Refused
from protocol.mirrors import MirrorPlan
from protocol.policy import Policy
from protocol.roster import Member, News, Revocation
from storage.database import Database

MIGRATIONS = [
    """
    CREATE TABLE members (id TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE revocations (member TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE mirrors (owner TEXT PRIMARY KEY, record BLOB NOT NULL);
    CREATE TABLE policy (id INTEGER PRIMARY KEY CHECK (id = 1), changed INTEGER NOT NULL, record BLOB NOT NULL);
    CREATE TABLE invitations (
        hash BLOB PRIMARY KEY, role TEXT NOT NULL, name TEXT NOT NULL, person TEXT NOT NULL,
        expires REAL NOT NULL, redeemed_by TEXT
    )
    """
]

Record = TypeVar("Record")


class Offer(NamedTuple):
    """What an invitation grants. An empty `name` leaves the choice to whoever redeems it."""

    role: Role
    name: str = ""
    person: str = ""


class Members:
    def __init__(self, database: Database) -> None:
        self._database = database

    @classmethod
    async def open(cls, folder: Path) -> "Members":
        return cls(await Database.open(folder / "members.db", MIGRATIONS))

    def load(self) -> News:
        news = News(self._records("members", Member), self._records("revocations", Revocation))
        news.mirrors = self._records("mirrors", MirrorPlan)
        for changed, record in self._database.reader.execute("SELECT changed, record FROM policy"):
            news.policy, news.policy_changed = msgspec.msgpack.decode(record, type=Policy), changed
        return news

    async def store(self, news: News) -> None:
        encode = msgspec.msgpack.encode
        async with self._database.transaction() as writer:
            await writer.executemany("REPLACE INTO members VALUES (?, ?)", [(m.id, encode(m)) for m in news.members])
            await writer.executemany(
                "REPLACE INTO revocations VALUES (?, ?)", [(r.member, encode(r)) for r in news.revocations]
            )
            await writer.executemany("REPLACE INTO mirrors VALUES (?, ?)", [(m.owner, encode(m)) for m in news.mirrors])
            if news.policy:
                await writer.execute("REPLACE INTO policy VALUES (1, ?, ?)", (news.policy_changed, encode(news.policy)))

    async def invite(self, offer: Offer, seconds: float) -> bytes:
        """The secret. Only its hash is kept."""
        secret = os.urandom(16)
        async with self._database.transaction() as writer:
            await writer.execute(
                "INSERT INTO invitations VALUES (?, ?, ?, ?, ?, NULL)",
                (sha256(secret).digest(), *offer, time.time() + seconds),
            )
        return secret

    async def redeem(self, secret: bytes, member: str) -> Offer:
        """The same member may ask again, in case it never got the answer."""
        key = sha256(secret).digest()
        async with self._database.transaction() as writer:
            for *offer, expires, redeemed_by in await writer.execute_fetchall(
                "SELECT role, name, person, expires, redeemed_by FROM invitations WHERE hash = ?", (key,)
            ):
                if redeemed_by not in (None, member):
                    raise Refused("this invitation has been used already; ask for a new one")
                if expires < time.time():
                    raise Refused("this invitation has expired; ask for a new one")
                await writer.execute("UPDATE invitations SET redeemed_by = ? WHERE hash = ?", (member, key))
                return Offer(*offer)
        raise Refused("this ultra-peer did not issue that invitation; ask for a new one")

    def _records(self, table: str, kind: type[Record]) -> list[Record]:
        rows = self._database.reader.execute(f"SELECT record FROM {table}")
        return [msgspec.msgpack.decode(record, type=kind) for (record,) in rows]

    async def close(self) -> None:
        await self._database.close()
