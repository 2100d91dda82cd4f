"""What the index remembers of each file, so that an unchanged one is never read again."""

import os
import sqlite3
from typing import NamedTuple


class File(NamedTuple):
    """`id` survives edits and renames. `name` is the path below the indexed folder, whose own name is `folder`.

    `address` is where colleagues can open the file itself. `analysis` is empty until it has been indexed in full.
    """

    id: int
    path: bytes
    size: int
    modified: int
    inode: int
    name: str
    folder: str
    address: str
    shelf: str
    analysis: str
    skipped: bytes | None = None


def files_under(reader: sqlite3.Connection, path: bytes) -> list[File]:
    """The file at this path, or all those below it. The empty path is above every file."""
    below = path.rstrip(os.sep.encode()) + os.sep.encode() if path else b""
    rows = reader.execute(
        "SELECT * FROM files WHERE path = ? OR path BETWEEN ? AND ?", (path, below, below + b"\xff" * 8)
    )
    return list(map(File._make, rows))


def file_by_id(reader: sqlite3.Connection, number: int) -> File | None:
    row = reader.execute("SELECT * FROM files WHERE id = ?", (number,)).fetchone()
    return File._make(row) if row else None


def skipped_files(reader: sqlite3.Connection, offset: int, limit: int) -> tuple[int, list[File]]:
    """How many files were not read in full, and a page of them."""
    (total,) = reader.execute("SELECT count(*) FROM files WHERE skipped IS NOT NULL").fetchone()
    rows = reader.execute(
        "SELECT * FROM files WHERE skipped IS NOT NULL ORDER BY name LIMIT ? OFFSET ?", (limit, offset)
    )
    return total, list(map(File._make, rows))
