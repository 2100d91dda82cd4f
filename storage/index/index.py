"""The writer of `index.db`. Each change is one transaction, after which searches see new shelves.

A document is alive in a segment while its row is in `documents` on that segment's shelf, and has not been shipped
to a cluster. Nothing else records a deletion, so no crash can leave the two at odds.
"""

import asyncio
import shutil
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import Executor
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import aiosqlite
import msgspec
import numpy as np

from storage.database import Database
from storage.index import chunks
from storage.index.columns import alive_on
from storage.index.files import File
from storage.index.merging import next_merge
from storage.index.parcel import TABLES, Parcel
from storage.index.schema import MIGRATIONS
from storage.index.segment import Segment
from storage.index.shelf import Shelf

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Runner = Callable[..., Awaitable[Any]]
"""Calls a function with arguments, somewhere off the event loop."""

_OF_FILES = "file IN (SELECT value FROM json_each(?))"
_NOTE_FILE = f"REPLACE INTO files VALUES ({','.join('?' * len(File._fields))})"


def _uninterrupted(
    change: Callable[Concatenate["Index", Arguments], Awaitable[None]],
) -> Callable[Concatenate["Index", Arguments], Awaitable[None]]:
    """One change at a time, and cancelling its caller cannot stop it between the commit and the new shelves."""

    async def in_turn(index: "Index", /, *arguments: Arguments.args, **options: Arguments.kwargs) -> None:
        async with index.writing:
            await change(index, *arguments, **options)

    return lambda index, /, *arguments, **options: asyncio.shield(in_turn(index, *arguments, **options))


class Index:
    def __init__(self, database: Database, scratch: Path) -> None:
        self.database = database
        self.shelves: dict[str, Shelf] = {}
        self.on_change: Callable[[], None] = lambda: None
        self.before_purge: Callable[[], Awaitable[None]] | None = None
        self._scratch = scratch
        self.writing = asyncio.Lock()
        self.merging = asyncio.Lock()
        self._readings: set[asyncio.Future[Any]] = set()
        stored = database.reader.execute("SELECT id, shelf FROM segments").fetchall()
        for number, name in stored:
            self._shelve(name, [*self.shelf(name).segments, self._load(number, name)], changed=True)
        self._segment_numbers = count(max((number for number, _ in stored), default=0) + 1)
        rows = [int(segment.rows.max()) for segment in self.segments]
        for table in ("documents", "shipped", "strays"):
            rows += database.reader.execute(f"SELECT coalesce(max(row), 0) FROM {table}").fetchone()
        self.next_row = max(rows) + 1

    @classmethod
    async def open(cls, folder: Path) -> "Index":
        database = await Database.open(folder / "index.db", MIGRATIONS, durable=False)
        scratch = folder / "parcels"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(0o700, exist_ok=True)
        return cls(database, scratch)

    def shelf(self, name: str) -> Shelf:
        return self.shelves.get(name) or Shelf(self.database)

    @property
    def segments(self) -> list[Segment]:
        return [segment for shelf in self.shelves.values() for segment in shelf.segments]

    async def read_aside(
        self, function: Callable[..., Result], *arguments: object, threads: Executor | None = None
    ) -> Result:
        """Runs a heavy read in a thread. No segment is erased from under it."""
        reading = asyncio.get_running_loop().run_in_executor(threads, function, *arguments)
        self._readings.add(reading)
        reading.add_done_callback(self._readings.discard)
        return await asyncio.shield(reading)

    def parcel(self, shelf: str, documents: int = 0) -> Parcel:
        number = next(self._segment_numbers)
        self.next_row += documents
        return Parcel(self._scratch / f"{number}.db", shelf, number, self.next_row - documents)

    @_uninterrupted
    async def add(
        self, parcel: Parcel, finished: Sequence[File] = (), begun: Sequence[File] = (), since_row: int = 0
    ) -> None:
        """Its documents replace those with the same ids. The `finished` files lose any from before `since_row`."""
        async with self._unpacking(parcel) as writer:
            dead = await _delete(writer, "id IN (SELECT id FROM parcel.documents)")
            dead += await _delete(writer, f"{_OF_FILES} AND row < ?", _ids(finished), since_row)
            await _copy_in(writer)
            await writer.executemany(_NOTE_FILE, [*begun, *finished])
        await self._refresh(dead, parcel)

    @_uninterrupted
    async def remove(self, files: Sequence[File]) -> None:
        async with self.database.transaction() as writer:
            dead = await _delete(writer, _OF_FILES, _ids(files))
            await writer.execute("DELETE FROM files WHERE id IN (SELECT value FROM json_each(?))", (_ids(files),))
        await self._refresh(dead)

    @_uninterrupted
    async def withdraw(self, files: Sequence[File], shelf: str) -> None:
        """Takes documents off their shelf at once. They are found again when they have been indexed on the new one."""
        async with self.database.transaction() as writer:
            dead = await _rows(writer, f"{_OF_FILES} AND shelf != ?", _ids(files), shelf)
            await writer.execute(f"UPDATE documents SET shelf = ? WHERE {_OF_FILES}", (shelf, _ids(files)))
            await writer.execute(
                "UPDATE files SET shelf = ?, analysis = '' WHERE id IN (SELECT value FROM json_each(?))",
                (shelf, _ids(files)),
            )
        await self._refresh(dead)

    @_uninterrupted
    async def take_back(self, parcel: Parcel, rows: Sequence[int]) -> None:
        """Adds a segment of documents that had been shipped to a cluster."""
        async with self._unpacking(parcel) as writer:
            await _copy_in(writer)
            await writer.executemany("DELETE FROM shipped WHERE row = ?", [(row,) for row in rows])
        await self._refresh("", parcel)

    async def tidy(self, run: Runner, *, purge: bool = False) -> None:
        """Merges segments. With `purge`, no word of a deleted document is left in the files."""
        if purge and self.before_purge:
            await self.before_purge()
        async with self.merging:
            for name in list(self.shelves):
                while chosen := next_merge(self.shelf(name).segments, purge=purge):
                    await self._merge(name, chosen, run)
            await self.database.shrink()
            if purge:
                await self._erase_unlisted()
                await self.database.scrub()

    async def _merge(self, name: str, chosen: Sequence[Segment], run: Runner) -> None:
        living = [(segment.number, segment.alive) for segment in chosen if segment.summary.documents]
        numbers = [segment.number for segment in chosen]
        parcel = self.parcel(name)
        if living:
            await run(parcel.fill_by_merging, self.database.path, living)
        await self._swap(numbers, parcel, filled=bool(living))
        await self._erase_unlisted()

    @_uninterrupted
    async def _swap(self, numbers: Sequence[int], parcel: Parcel, *, filled: bool) -> None:
        async with self._unpacking(parcel) as writer:
            if filled:
                await _copy_in(writer)
            await writer.executemany("DELETE FROM segments WHERE id = ?", [(number,) for number in numbers])
        merged = [await asyncio.to_thread(self._load, parcel.segment, parcel.shelf)] if filled else []
        others = [segment for segment in self.shelf(parcel.shelf).segments if segment.number not in numbers]
        self._shelve(parcel.shelf, merged + others, changed=False)

    async def _erase_unlisted(self) -> None:
        if self._readings:
            await asyncio.wait(self._readings)
        async with self.database.transaction() as writer:
            start = 0
            for (number,) in await writer.execute_fetchall("SELECT id FROM segments ORDER BY id"):
                first, last = chunks.key_range(number)
                await writer.execute("DELETE FROM chunks WHERE key >= ? AND key < ?", (start, first))
                start = last + 1
            await writer.execute("DELETE FROM chunks WHERE key >= ?", (start,))

    @asynccontextmanager
    async def _unpacking(self, parcel: Parcel) -> AsyncIterator[aiosqlite.Connection]:
        try:
            async with self.database.transaction(parcel=parcel.path) as writer:
                yield writer
        finally:
            parcel.path.unlink(missing_ok=True)

    def _load(self, number: int, shelf: str) -> Segment:
        segment = Segment(self.database, number)
        return segment.keeping(alive_on(self.database.reader, shelf, segment.rows))

    async def _refresh(self, dead: str, added: Parcel | None = None) -> None:
        def survivors() -> dict[str, Shelf]:
            rows = np.fromstring(dead, np.int64, sep=",")
            shelves = {name: shelf.without(rows) if dead else shelf for name, shelf in self.shelves.items()}
            if added:
                shelf = shelves.get(added.shelf) or Shelf(self.database)
                shelves[added.shelf] = replace(
                    shelf, segments=(*shelf.segments, self._load(added.segment, added.shelf))
                )
            return shelves

        for name, shelf in (await self.read_aside(survivors)).items():
            if shelf is not self.shelves.get(name):
                self.shelves[name] = shelf
                self._shelve(name, shelf.segments, changed=True)
        self.on_change()

    def _shelve(self, name: str, segments: Sequence[Segment], *, changed: bool) -> None:
        shelf = self.shelf(name)
        largest_first = tuple(sorted(segments, key=lambda segment: -len(segment.rows)))
        self.shelves[name] = replace(shelf, segments=largest_first, version=shelf.version + changed)

    async def close(self) -> None:
        async with self.writing:
            if self._readings:
                await asyncio.wait(self._readings)
            await self.database.close()


def _ids(files: Sequence[File]) -> str:
    return msgspec.json.encode([file.id for file in files]).decode()


async def _rows(writer: aiosqlite.Connection, test: str, *values: object) -> str:
    """The rows that pass, each followed by a comma."""
    ((rows,),) = await writer.execute_fetchall(f"SELECT group_concat(row) || ',' FROM documents WHERE {test}", values)
    return str(rows or "")


async def _delete(writer: aiosqlite.Connection, test: str, *values: object) -> str:
    if rows := await _rows(writer, test, *values):
        await writer.execute(f"DELETE FROM main.documents WHERE {test}", values)
    return rows


async def _copy_in(writer: aiosqlite.Connection) -> None:
    for table in TABLES:
        await writer.execute(f"INSERT INTO main.{table} SELECT * FROM parcel.{table}")
