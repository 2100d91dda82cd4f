"""A scratch database that a worker process fills and the index then copies in, without passing through Python."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from geometry.arrays import Mask
from protocol.errors import SpinaError
from storage.database import read_only
from storage.index import chunks
from storage.index.inversion import invert, surviving
from storage.index.schema import CONTENT_TABLES

TABLES = ("documents", "passages", "segments", "chunks")
_ROWS_AT_ONCE = 50


@dataclass(frozen=True)
class Parcel:
    """One new segment, and the documents in it if they are new too. Their rows count up from `first_row`."""

    path: Path
    shelf: str
    segment: int
    first_row: int

    def fill(self, arrays: Mapping[str, NDArray[Any]], **tables: Sequence[Sequence[object]]) -> None:
        with scratch_database(self.path, CONTENT_TABLES) as scratch:
            scratch.execute("INSERT INTO segments VALUES (?, ?)", (self.segment, self.shelf))
            scratch.executemany("INSERT INTO chunks VALUES (?, ?)", chunks.cut(self.segment, arrays))
            for table, rows in tables.items():
                _insert(scratch, table, rows)

    def fill_by_merging(self, index: Path, segments: Iterable[tuple[int, Mask]]) -> None:
        with closing(read_only(index)) as reader:
            self.fill(invert(surviving(reader, list(segments))))


@contextmanager
def scratch_database(path: Path, tables: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path)) as scratch:
            scratch.executescript(
                f"PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; {tables}"
            )
            yield scratch
            scratch.commit()
    except sqlite3.OperationalError as error:
        raise SpinaError(f"cannot write in {path.parent}: {error}; free some disk space") from None


def _insert(scratch: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Many rows to a statement: running one costs more than binding its values."""
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        marks = ",".join([f"({','.join('?' * len(batch[0]))})"] * len(batch))
        scratch.execute(f"INSERT INTO {table} VALUES {marks}", list(chain.from_iterable(batch)))
