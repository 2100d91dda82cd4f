"""One SQLite file: its migrations, its single writer and its readers."""

import asyncio
import gc
import sqlite3
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import aiosqlite

from protocol.errors import SpinaError, Unreachable


class Database:
    """Writes go through aiosqlite, one transaction at a time. Reads skip its thread, which costs more than they do."""

    def __init__(self, path: Path, writer: aiosqlite.Connection) -> None:
        self.path = path
        self._writer = writer
        self._turn = asyncio.Lock()
        self._closed = False
        self._readers: dict[int, sqlite3.Connection] = {}

    @classmethod
    async def open(cls, path: Path, migrations: Sequence[str], *, durable: bool = True) -> "Database":
        """`migrations[n]` is the script that leads from version n. A `durable` commit also survives a power cut."""
        try:
            await asyncio.to_thread(_migrate, path, migrations)
        except sqlite3.DatabaseError as error:
            raise SpinaError(f"cannot open {path}: {error}; free some disk space or restore a backup") from error
        writer = await aiosqlite.connect(path, isolation_level=None, timeout=30)
        await writer.executescript(
            f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'};"
            "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = -16000;"
        )
        return cls(path, writer)

    @property
    def reader(self) -> sqlite3.Connection:
        """This thread's read-only connection."""
        thread = threading.get_ident()
        if thread not in self._readers:
            self._check_open()
            self._readers[thread] = read_only(self.path)
        return self._readers[thread]

    @asynccontextmanager
    async def transaction(self, **attached: Path) -> AsyncIterator[aiosqlite.Connection]:
        """All or nothing. Other database files can be `attached` by name while it lasts."""
        async with self._turn:
            self._check_open()
            try:
                for name, path in attached.items():
                    await self._writer.execute(f"ATTACH ? AS {name}", (str(path),))
                await self._writer.execute("BEGIN IMMEDIATE")
                yield self._writer
                await self._writer.commit()
            except BaseException as error:
                await self._writer.rollback()
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                    raise SpinaError(f"cannot write {self.path}: {error}; free some disk space") from error
                raise
            finally:
                for name in attached:
                    with suppress(sqlite3.OperationalError):
                        await self._writer.execute(f"DETACH {name}")

    async def shrink(self) -> None:
        """Empties the writer's cache, which is large for the sake of bulk changes."""
        async with self._turn:
            self._check_open()
            await self._writer.execute_fetchall("PRAGMA shrink_memory")

    async def scrub(self) -> None:
        """Leave no trace of deleted rows: their pages are already zeroed, and this empties the log."""
        async with self._turn:
            self._check_open()
            await self._writer.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")

    async def close(self) -> None:
        async with self._turn:
            self._closed = True
            if own := self._readers.pop(threading.get_ident(), None):
                own.close()
            if self._readers:
                # Closing one under a thread's query would crash, so the collector closes those that are not in use.
                self._readers.clear()
                gc.collect()
            await self._writer.close()

    def _check_open(self) -> None:
        """Requests that were in flight when the node began to stop get a plain answer."""
        if self._closed:
            raise Unreachable("this node is stopping")


def read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)


def _migrate(path: Path, migrations: Sequence[str]) -> None:
    if not path.exists():
        path.touch(0o600)
    with closing(read_only(path)) as reader:
        (version,) = reader.execute("PRAGMA user_version").fetchone()
    if version > len(migrations):
        raise SpinaError(f"{path} was written by a newer SPINA (format {version}); upgrade SPINA to open it")
    if version == len(migrations):
        return
    with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as connection:
        if version:
            backup = path.with_name(f"{path.name}.before-{len(migrations)}")
            backup.touch(0o600)
            with closing(sqlite3.connect(backup)) as copy:
                connection.backup(copy)
        connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")
        steps = ";".join(migrations[version:])
        connection.executescript(f"BEGIN IMMEDIATE; {steps}; PRAGMA user_version = {len(migrations)}; COMMIT;")
