"""SQLite's record of what the cluster holds. Each step is one transaction, and none waits for the cluster.

    in a segment  --stage-->  also a stray  --arrive-->  shipped  --deleted, then settle-->  a stray  --swept-->  gone

A stray is a row that the cluster may hold but that does not count, so any crash leaves only strays to delete.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from geometry.arrays import Ints
from storage.index.columns import numbers
from storage.index.index import Index, Runner
from storage.index.merging import LARGEST
from storage.index.shelf import SHARED
from storage.opensearch.repacking import pack_segment, pack_streams
from storage.opensearch.shelf import ClusterShelf
from storage.opensearch.streams import AMONG, batches, listed
from storage.opensearch.tally import Tally

_DEAD = f"FROM shipped WHERE row NOT IN (SELECT row FROM documents WHERE shelf = '{SHARED}')"
_POSITIONS_AT_ONCE = LARGEST // 4
_RETURNING_BYTES = 4_000_000


@dataclass(frozen=True)
class Shipment:
    rows: Ints
    tally: Tally


class Manifest:
    def __init__(self, index: Index, run: Runner) -> None:
        self._index = index
        self._run = run
        self._staged = False
        self.stored = Tally()
        """The tally of the rows that are listed as shipped, which is what the cluster holds besides the strays."""

    @property
    def shelf(self) -> ClusterShelf:
        return cast(ClusterShelf, self._index.shelves[SHARED])

    async def open(self, send: Callable[[dict[str, Any]], dict[str, Any]], threads: Executor) -> None:
        """Puts a shelf that searches the cluster in the place of the shared one."""
        index = self._index
        if stored := index.database.reader.execute("SELECT data FROM tally").fetchone():
            self.stored = Tally.decode(stored[0])
        old = index.shelf(SHARED)
        shelf = ClusterShelf(index.database, old.segments, old.version + 1, threads, send=send, tally=self.stored)
        index.shelves[SHARED] = await index.read_aside(shelf.without, await self.rows(_DEAD))
        if not stored:
            await self._record(self.shelf)
        index.before_purge = self.settle

    async def rows(self, source: str) -> Ints:
        return await self._index.read_aside(lambda: numbers(self._index.database.reader, "row", source))

    async def stage(self) -> Shipment:
        """Makes streams of some segments, which must not all be empty."""
        index, parcel = self._index, self._index.parcel(SHARED)
        self._staged = True
        try:
            async with index.merging:
                segments = [segment for segment in self.shelf.segments if segment.summary.documents]
                sizes = np.cumsum([segment.starts[-1] for segment in segments])
                chosen = segments[: max(int(sizes.searchsorted(_POSITIONS_AT_ONCE)), 1)]
                if not chosen:
                    return Shipment(np.empty(0, np.int64), Tally())
                living, first = [(each.number, each.alive) for each in chosen], len(self.stored.occurrences)
                tally = await self._run(pack_streams, parcel.path, index.database.path, living, first)
            async with index.database.transaction(parcel=parcel.path) as writer:
                await writer.execute("INSERT INTO main.words SELECT * FROM parcel.words")
                await writer.execute("INSERT INTO main.streams SELECT * FROM parcel.streams")
                await writer.execute("INSERT OR IGNORE INTO strays SELECT row FROM parcel.streams")
        finally:
            parcel.path.unlink(missing_ok=True)
        return Shipment(np.concatenate([each.rows[each.alive] for each in chosen]), tally)

    async def arrive(self, shipment: Shipment) -> None:
        """The cluster has all of it. Its rows leave their segments, which tidying then drops."""

        def shipped(shelf: ClusterShelf) -> ClusterShelf:
            living = np.concatenate([shipment.rows[:0], *(each.rows[each.alive] for each in shelf.segments)])
            dead = np.setdiff1d(shipment.rows, living)
            tally = shelf.tally.plus(shipment.tally).minus(Tally.of_rows(shelf.database.reader, dead))
            segments = shelf.unshipped.without(shipment.rows).segments
            return replace(shelf, segments=segments, tally=tally, gone=np.union1d(shelf.gone, dead))

        async with self._index.writing:
            shelf = await self._index.read_aside(shipped, self.shelf)
            self._staged = False
            await self._record(shelf, shipment.rows)

    async def abandon(self) -> None:
        """Forgets a shipment that never arrived, in this run or in one that was killed."""
        self._staged = False
        if len(await self.rows("FROM strays JOIN streams USING (row)")):
            async with self._index.writing:
                await self._record(self.shelf)

    async def settle(self) -> None:
        """Erases the streams and words of deleted documents, and leaves their rows to be swept from the cluster."""

        async def in_turn() -> None:
            async with self._index.writing:
                if len(self.shelf.gone):
                    await self._record(self.shelf)

        await asyncio.shield(in_turn())

    async def swept(self, rows: Ints) -> None:
        async with self._index.database.transaction() as writer:
            await writer.execute(f"DELETE FROM strays WHERE row {AMONG}", (listed(rows),))

    async def _record(self, shelf: ClusterShelf, arrived: Ints | None = None) -> None:
        gone, occurrences = (listed(shelf.gone),), shelf.tally.occurrences
        data = await asyncio.to_thread(shelf.tally.encode)
        async with self._index.database.transaction() as writer:
            if arrived is not None:
                await writer.execute("INSERT INTO shipped SELECT value FROM json_each(?)", (listed(arrived),))
                await writer.execute(f"DELETE FROM strays WHERE row {AMONG}", (listed(arrived),))
            await writer.execute("INSERT OR IGNORE INTO strays SELECT value FROM json_each(?)", gone)
            await writer.execute(f"DELETE FROM shipped WHERE row {AMONG}", gone)
            await writer.execute(f"DELETE FROM streams WHERE row {AMONG}", gone)
            await writer.execute("REPLACE INTO tally VALUES (0, ?)", (data,))
            if not self._staged:  # Or else these may belong to the shipment, and they wait until it has ended.
                unused = len(occurrences), listed(np.flatnonzero(occurrences == 0))
                await writer.execute("DELETE FROM streams WHERE row IN (SELECT row FROM strays)")
                await writer.execute(f"DELETE FROM words WHERE number >= ? OR number {AMONG}", unused)
        self.stored = shelf.tally
        self._index.shelves[SHARED] = replace(shelf, gone=shelf.gone[:0])


async def take_back(index: Index, run: Runner) -> None:
    """Makes segments of the shipped documents again. It needs no cluster, and goes on from where it was stopped."""
    reader = index.database.reader
    # A segment that still held a shipped row would bring it back to life a second time.
    await index.tidy(run, purge=True)
    async with index.database.transaction() as writer:
        await writer.execute("DELETE FROM tally")
        await writer.execute(f"DELETE {_DEAD}")
    for rows in batches(reader, numbers(reader, "row", "FROM shipped"), _RETURNING_BYTES):
        parcel = index.parcel(SHARED)
        await run(pack_segment, parcel, index.database.path, rows)
        await index.take_back(parcel, rows.tolist())
    async with index.database.transaction() as writer:
        for table in ("streams", "words", "strays"):
            await writer.execute(f"DELETE FROM {table}")
    await index.tidy(run)
