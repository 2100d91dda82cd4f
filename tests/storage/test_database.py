import sqlite3
from contextlib import closing

import pytest

from protocol.errors import SpinaError
from storage.database import Database

FIRST = "CREATE TABLE notes (text TEXT)"
SECOND = "ALTER TABLE notes ADD COLUMN stars INTEGER DEFAULT 3"


async def with_a_note(path, migrations):
    database = await Database.open(path, migrations)
    async with database.transaction() as writer:
        await writer.execute("INSERT INTO notes (text) VALUES ('kept')")
    await database.close()


async def test_a_migration_keeps_the_data_and_leaves_a_backup(tmp_path):
    await with_a_note(tmp_path / "a.db", [FIRST])
    database = await Database.open(tmp_path / "a.db", [FIRST, SECOND])
    assert database.reader.execute("SELECT * FROM notes").fetchall() == [("kept", 3)]
    await database.close()
    with closing(sqlite3.connect(tmp_path / "a.db.before-2")) as backup:
        assert backup.execute("SELECT * FROM notes").fetchall() == [("kept",)]


async def test_a_migration_that_fails_changes_nothing(tmp_path):
    await with_a_note(tmp_path / "a.db", [FIRST])
    with pytest.raises(SpinaError):
        await Database.open(tmp_path / "a.db", [FIRST, SECOND, "DROP TABLE missing"])
    database = await Database.open(tmp_path / "a.db", [FIRST])
    assert database.reader.execute("SELECT * FROM notes").fetchall() == [("kept",)]
    await database.close()


async def test_a_database_from_a_newer_version_is_refused_untouched(tmp_path):
    await with_a_note(path := tmp_path / "a.db", [FIRST, SECOND])
    before = path.read_bytes()
    with pytest.raises(SpinaError, match="newer SPINA"):
        await Database.open(path, [FIRST])
    assert path.read_bytes() == before


async def test_a_transaction_is_all_or_nothing(tmp_path):
    database = await Database.open(tmp_path / "a.db", [FIRST])
    with pytest.raises(ZeroDivisionError):
        async with database.transaction() as writer:
            await writer.execute("INSERT INTO notes VALUES ('lost')")
            await writer.execute("INSERT INTO notes VALUES (?)", [1 / 0])
    assert not database.reader.execute("SELECT * FROM notes").fetchall()
    await database.close()
