"""What was searched and read on this workstation, its bookmarks, and the contributions that are on their way."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeVar

import aiosqlite
from msgspec import Meta, Struct, msgpack

from protocol.behaviour import Contribute
from protocol.message import Hash, Message
from protocol.search import Date
from storage.database import Database

MIGRATIONS = [
    """
    CREATE TABLE reports (id TEXT PRIMARY KEY, time REAL, owing INTEGER, body BLOB);
    CREATE INDEX reports_by_time ON reports (time);
    CREATE INDEX reports_owing ON reports (time) WHERE owing;
    CREATE TABLE outbox (ledger INTEGER PRIMARY KEY, time REAL, body BLOB);
    CREATE TABLE bookmarks (id TEXT PRIMARY KEY, body BLOB);
    CREATE TABLE settings (name TEXT PRIMARY KEY, value)
    """
]

Body = TypeVar("Body")
Measure = Annotated[float, Meta(ge=0, le=1e9)] | None


class Reading(Struct, omit_defaults=True, kw_only=True):
    """What was measured while a document was open. `external` says that it was opened in another application."""

    id: Annotated[str, Meta(min_length=1, max_length=200)]
    dwell_s: Measure = None
    scroll_depth: Measure = None
    scroll_turns: Measure = None
    selections: Measure | bool = None
    copies: Measure | bool = None
    prints: Measure | bool = None
    downloads: Measure | bool = None
    bookmarks: Measure | bool = None
    returns: Measure | bool = None
    external: Measure | bool = None


class Visit(Reading, kw_only=True):
    time: float
    title: str = ""
    snippet: str = ""
    vector: bytes = b""
    type: str = ""
    folder: Hash = 0
    date: Date = 0


class Report(Message):
    """One result page and the visits made from it.

    `owed` maps each id that is still to be contributed to the id of its cell. `stems` are the terms that may travel.
    """

    id: str
    time: float
    query: str = ""
    task: str = ""
    terms: list[int] = []
    shown: list[str] = []
    visits: list[Visit] = []
    updated: float = 0.0
    stems: list[int] = []
    owed: dict[str, str] = {}


class Bookmark(Struct):
    id: str
    title: str
    time: float


class Visits:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    async def open(cls, path: Path) -> "Visits":
        return cls(await Database.open(path, MIGRATIONS))

    def _bodies(self, kind: type[Body], source: str, *values: Any) -> list[Body]:
        rows = self.database.reader.execute(f"SELECT body FROM {source}", values)
        return [msgpack.decode(body, type=kind) for (body,) in rows]

    def reports(self) -> list[Report]:
        return self._bodies(Report, "reports ORDER BY time")

    def latest(self, limit: int, offset: int) -> list[Report]:
        return self._bodies(Report, "reports ORDER BY time DESC LIMIT ? OFFSET ?", limit, offset)

    def count(self) -> int:
        return int(self.database.reader.execute("SELECT count(*) FROM reports").fetchone()[0])

    def report(self, report_id: str) -> Report | None:
        return next(iter(self._bodies(Report, "reports WHERE id = ?", report_id)), None)

    def owing(self) -> list[Report]:
        return self._bodies(Report, "reports WHERE owing ORDER BY time")

    def outbox(self) -> list[Contribute]:
        """The batches that are bound to a ledger and not yet acknowledged: at most one for each ledger."""
        return self._bodies(Contribute, "outbox ORDER BY time")

    def bookmarks(self) -> list[Bookmark]:
        return self._bodies(Bookmark, "bookmarks ORDER BY rowid DESC")

    def setting(self, name: str, default: int) -> int:
        row = self.database.reader.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return int(row[0]) if row else default

    async def set(self, name: str, value: int) -> None:
        await self._write("REPLACE INTO settings VALUES (?, ?)", name, value)

    async def save(self, reports: Sequence[Report]) -> None:
        async with self.database.transaction() as writer:
            await _save(writer, reports)

    async def bind(self, batch: Contribute, time: float, paid: Sequence[Report], replaces: int | None = None) -> None:
        """In one commit, votes leave their reports, or the batch for a closed ledger, and enter the outbox."""
        async with self.database.transaction() as writer:
            await _save(writer, paid)
            await writer.execute("DELETE FROM outbox WHERE ledger = ?", [replaces])
            await writer.execute("INSERT INTO outbox VALUES (?, ?, ?)", (batch.ledger, time, msgpack.encode(batch)))
            await writer.execute("REPLACE INTO settings VALUES ('last_batch', ?)", [batch.number])

    async def acknowledge(self, batch: Contribute) -> None:
        await self._write("DELETE FROM outbox WHERE ledger = ?", batch.ledger)

    async def withdraw(self) -> None:
        """Nothing that is pending will be sent."""
        reports = self.owing()
        for report in reports:
            report.owed = {}
        async with self.database.transaction() as writer:
            await _save(writer, reports)
            await writer.execute("DELETE FROM outbox")

    async def bookmark(self, bookmark: Bookmark) -> None:
        await self._write("REPLACE INTO bookmarks VALUES (?, ?)", bookmark.id, msgpack.encode(bookmark))

    async def unbookmark(self, document: str | None) -> None:
        """One bookmark, or all."""
        await self._write("DELETE FROM bookmarks WHERE id = coalesce(?, id)", document)
        await self._scrub()

    async def erase(self, before: float, report_id: str | None = None) -> int:
        """The reports from before a time, or one of them. Returns how many went."""
        async with self.database.transaction() as writer:
            chosen = "time < ? AND id = coalesce(?, id)"
            erased = (await writer.execute(f"DELETE FROM reports WHERE {chosen}", (before, report_id))).rowcount
            unsent = (
                await writer.execute("DELETE FROM outbox WHERE time < ? AND ? ISNULL", (before, report_id))
            ).rowcount
        if erased or unsent:
            await self._scrub()
        return erased

    async def _scrub(self) -> None:
        await self.database.scrub()
        for backup in self.database.path.parent.glob(f"{self.database.path.name}.before-*"):
            backup.unlink()

    async def _write(self, statement: str, *values: Any) -> None:
        async with self.database.transaction() as writer:
            await writer.execute(statement, values)


async def _save(writer: aiosqlite.Connection, reports: Sequence[Report]) -> None:
    rows = ((report.id, report.time, bool(report.owed), msgpack.encode(report)) for report in reports)
    await writer.executemany("REPLACE INTO reports VALUES (?, ?, ?, ?)", rows)
