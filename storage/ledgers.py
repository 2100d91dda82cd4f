"""The group's cells, in ledgers that each have one writer.

Nothing on disk says which cells changed together, because that would retrace one member's searches.
So the record of recent changes, from which copies are brought up to date, is kept in memory alone.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import aiosqlite
from msgspec import msgpack

from protocol.behaviour import Cell, Ledger, LedgerPart
from storage.database import Database, read_only

_CELLS = """(key INTEGER, document TEXT, ledger INTEGER, used BLOB, held BLOB, stamp INTEGER, vouches BLOB, tags BLOB,
    PRIMARY KEY (key, document, ledger)) WITHOUT ROWID"""
MIGRATIONS = [
    f"""
    CREATE TABLE ledgers (id INTEGER PRIMARY KEY, version INTEGER, closed INTEGER, mine INTEGER);
    CREATE TABLE batches (ledger INTEGER, member TEXT, number INTEGER, PRIMARY KEY (ledger, member)) WITHOUT ROWID;
    CREATE TABLE cells {_CELLS};
    CREATE TABLE arriving {_CELLS}
    """
]
PART_BYTES = 500_000
REMEMBERED_CHANGES = 100_000

Address = tuple[int, str]
Sums = tuple[int, str, bytes, bytes, int, Sequence[int]]
"""A cell without its tags: key, document, used, held, stamp and vouches."""


def _row(ledger: int, cell: Cell) -> tuple[Any, ...]:
    vouches = msgpack.encode(cell.vouches) if cell.vouches else None
    # Sorted, or the tags would tell in which order members came.
    tags = msgpack.encode((sorted(cell.waiting), dict(sorted(cell.voters.items()))))
    return cell.key, cell.document, ledger, cell.used, cell.held, cell.stamp, vouches, tags


def _cell(row: tuple[Any, ...]) -> Cell:
    key, document, _, used, held, stamp, vouches, tags = row
    return Cell(key, document, used, held, stamp, msgpack.decode(vouches) if vouches else [], *msgpack.decode(tags))


class Ledgers:
    """Its caller makes one change at a time."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._recent: dict[int, tuple[int, dict[Address, int]]] = {}
        self._arriving: dict[int, tuple[int, int, int]] = {}
        self._copying = 0

    @classmethod
    async def open(cls, path: Path) -> "Ledgers":
        return cls(await Database.open(path, MIGRATIONS))

    def all(self) -> dict[int, Ledger]:
        return _ledgers(self.database.reader)

    def mine(self) -> Ledger | None:
        row = self.database.reader.execute("SELECT id, version FROM ledgers WHERE mine").fetchone()
        return Ledger(*row) if row else None

    def last_batch(self, ledger: int, member: str) -> int:
        query = "SELECT coalesce(max(number), 0) FROM batches WHERE ledger = ? AND member = ?"
        return int(self.database.reader.execute(query, (ledger, member)).fetchone()[0])

    def cells(self, address: Address) -> dict[int, Cell]:
        """One cell, as each ledger has it."""
        rows = self.database.reader.execute("SELECT * FROM cells WHERE key = ? AND document = ?", address)
        return {row[2]: _cell(row) for row in rows}

    def sums(self, keys: list[int], documents: list[str]) -> list[Sums]:
        rows = self.database.reader.execute(
            "SELECT key, document, used, held, stamp, vouches FROM cells WHERE key IN "
            "(SELECT value FROM json_each(?)) AND document IN (SELECT value FROM json_each(?))",
            (json.dumps(keys), json.dumps(documents)),
        )
        return [(k, d, used, held, stamp, msgpack.decode(v) if v else ()) for k, d, used, held, stamp, v in rows]

    async def hand_over(self, *, close: bool, begin: bool) -> None:
        """Stop writing this node's ledger, which may be declared closed, and perhaps begin another."""
        async with self.database.transaction() as writer:
            await writer.execute("UPDATE ledgers SET mine = 0, closed = ?1, version = version + ?1 WHERE mine", [close])
            if begin:
                await writer.execute("INSERT INTO ledgers VALUES (?, 1, 0, 1)", [secrets.randbits(63)])

    async def write(self, ledger: Ledger, member: str, number: int, cells: list[Cell]) -> None:
        """A batch's cells and its number are committed together."""
        self._note(ledger.id, ledger.version, ledger.version + 1, cells)
        async with self.database.transaction() as writer:
            await _put(writer, "cells", ledger.id, cells)
            await writer.execute("REPLACE INTO batches VALUES (?, ?, ?)", (ledger.id, member, number))
            await writer.execute("UPDATE ledgers SET version = version + 1 WHERE id = ?", [ledger.id])
        if not self._copying:
            await self.database.scrub()

    def changes(self, versions: Mapping[int, int]) -> Iterator[LedgerPart]:
        """What a node with these versions lacks, read from one snapshot."""
        self._copying += 1
        try:
            with closing(read_only(self.database.path)) as snapshot:
                snapshot.execute("BEGIN")
                for ledger in _ledgers(snapshot).values():
                    if ledger.version > (since := versions.get(ledger.id, 0)):
                        yield from self._parts(snapshot, ledger, since)
        finally:
            self._copying -= 1

    def _parts(self, snapshot: Connection, ledger: Ledger, since: int) -> Iterator[LedgerPart]:
        floor, changed = self._recent.get(ledger.id, (ledger.version, {}))
        rows: Iterable[tuple[Any, ...]]
        if since >= floor:
            query = "SELECT * FROM cells WHERE key = ? AND document = ? AND ledger = ?"
            addresses = sorted(address for address, version in changed.copy().items() if version > since)
            rows = (row for address in addresses for row in snapshot.execute(query, (*address, ledger.id)))
        else:
            rows = snapshot.execute("SELECT * FROM cells WHERE ledger = ?", [ledger.id])
        part, size = LedgerPart(ledger, since, 0), 0
        for row in rows:
            part.cells.append(_cell(row))
            size += 100 + sum(len(value) for value in row if isinstance(value, bytes | str))
            if size > PART_BYTES:
                yield part
                part, size = LedgerPart(ledger, since, part.number + 1), 0
        part.batches = dict(snapshot.execute("SELECT member, number FROM batches WHERE ledger = ?", [ledger.id]))
        yield part

    async def merge(self, part: LedgerPart) -> None:
        """Parts wait aside until the last one, so a copy is always some whole version. Any out of turn is ignored."""
        ledger = part.ledger
        have, mine = self.all().get(ledger.id, Ledger(ledger.id)).version, self.mine()
        in_turn = part.number == 0 or self._arriving.get(ledger.id) == (part.since, ledger.version, part.number)
        if not in_turn or not part.since <= have < ledger.version or (mine and mine.id == ledger.id):
            return
        self._arriving.pop(ledger.id, None)
        self._note(ledger.id, have, ledger.version, part.cells)
        async with self.database.transaction() as writer:
            if part.number == 0:
                await writer.execute("DELETE FROM arriving WHERE ledger = ?", [ledger.id])
            await _put(writer, "arriving", ledger.id, part.cells)
            if part.batches is not None:
                batches = [(ledger.id, *batch) for batch in part.batches.items()]
                await writer.execute("REPLACE INTO cells SELECT * FROM arriving WHERE ledger = ?", [ledger.id])
                await writer.execute("DELETE FROM arriving WHERE ledger = ?", [ledger.id])
                await writer.executemany("REPLACE INTO batches VALUES (?, ?, ?)", batches)
                await writer.execute(
                    "REPLACE INTO ledgers VALUES (?, ?, ?, 0)", (ledger.id, ledger.version, ledger.closed)
                )
        if part.batches is None:
            self._arriving[ledger.id] = part.since, ledger.version, part.number + 1
        elif not self._copying:
            await self.database.scrub()

    def _note(self, ledger: int, before: int, after: int, cells: list[Cell]) -> None:
        """Noted ahead of the commit: a cell that is sent needlessly does no harm."""
        floor, changed = self._recent.setdefault(ledger, (before, {}))
        for cell in cells:
            changed[cell.key, cell.document] = max(after, changed.get((cell.key, cell.document), 0))
        if len(changed) > REMEMBERED_CHANGES:
            self._recent[ledger] = max(floor, *changed.values()), {}


def _ledgers(reader: Connection) -> dict[int, Ledger]:
    rows = reader.execute("SELECT id, version, closed FROM ledgers")
    return {ledger: Ledger(ledger, version, bool(closed)) for ledger, version, closed in rows}


async def _put(writer: aiosqlite.Connection, table: str, ledger: int, cells: list[Cell]) -> None:
    await writer.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (_row(ledger, c) for c in cells))
