"""A backup is a zip of a node's home, with a consistent snapshot of each database, taken while the node runs."""

import json
import os
import sqlite3
import time
import zipfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from peer.settings import FILE, PAGES, Settings, folder_of
from protocol.errors import BadInput, SpinaError
from storage import settings
from storage.database import read_only
from storage.home import Home

MANIFEST = "spina-backup.json"
FORMAT = 1
LAST_BACKUP = "last-backup.json"
_PASSING = ("lock", "daemon.json", "*.new", "*.db-*", "*.before-*")


def back_up(home: Home, target: Path) -> Path:
    """`target` may be a folder. The backup appears whole or not at all, and only its owner can read it."""
    if not (home.path / "key.pem").exists():
        raise BadInput(f"no node has run on {home.path}; give its --home")
    target = (target / time.strftime("spina-backup-%Y%m%d-%H%M%S.zip") if target.is_dir() else target).resolve()
    _check_place(home, target)
    try:
        with TemporaryDirectory(prefix=".spina-", dir=target.parent) as scratch:
            (draft := Path(scratch, "draft")).touch(0o600)
            with draft.open("wb") as file:
                _pack(home, file, Path(scratch))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SpinaError(f"cannot back up to {target}: {cause}; choose a folder that has room") from None
    with suppress(SpinaError):  # A full disk under the home is a good reason for a backup, not a failure of one.
        home.write_json(LAST_BACKUP, int(time.time()))
    return target


def _pack(home: Home, file: BinaryIO, scratch: Path) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made": int(time.time())}))
        for path in _state(home):
            source = _snapshot(path, scratch / path.name) if path.suffix == ".db" else path
            archive.write(source, path.relative_to(home.path).as_posix())


def _check_place(home: Home, target: Path) -> None:
    folder = folder_of(str(target), settings.load(home, FILE, Settings).folders)
    if folder and folder.shared:
        raise BadInput(f"{folder.path} is shared, and a backup holds this node's keys; put it somewhere else")
    if target.is_relative_to(home.path.resolve()):
        raise BadInput("a backup inside the home would be lost with it; put it somewhere else")
    if target.exists() and not _is_backup(target):
        raise BadInput(f"{target} exists and is not a backup; choose another name")


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _state(home: Home) -> Iterator[Path]:
    """Not the mirrors: they are fetched again, and no copy of one may outlive its owner's unsharing."""
    yield from (path for path in home.path.iterdir() if path.is_file() and not any(map(path.match, _PASSING)))
    yield from (path for path in (home.path / PAGES).rglob("*") if path.is_file())


def _snapshot(database: Path, copy: Path) -> Path:
    with closing(read_only(database)) as source, closing(sqlite3.connect(copy)) as snapshot:
        source.backup(snapshot)
    return copy
