"""Unpacks a backup into an empty home, and allows for what the original may have done since it was made."""

import asyncio
import shutil
import zipfile
import zlib
from contextlib import closing, suppress
from pathlib import Path
from sqlite3 import connect

import msgspec

from peer.settings import FILE, Settings
from protocol.errors import BadInput, SpinaError
from spina.operations.backup import FORMAT, MANIFEST
from storage import settings
from storage.home import Home
from storage.ledgers import Ledgers
from ultrapeer.founding import RESTORED

_STAGE = "restoring"
_IN_AN_EMPTY_HOME = {"lock", "daemon.json", "lost+found", _STAGE}


class _Manifest(msgspec.Struct):
    format: int
    made: int


def restore(backup: Path, home: Home) -> int:
    """Returns when the backup was made. Nothing reaches the home until all of it has been read and checked."""
    if any(path.name not in _IN_AN_EMPTY_HOME for path in home.path.glob("*")):
        raise BadInput(f"{home.path} is not empty, and nothing is overwritten; move it aside, or give a new --home")
    with home.claimed():
        stage = Home(home.path / _STAGE)
        shutil.rmtree(stage.path, ignore_errors=True)
        try:
            made = _unpack(backup, stage.path)
            _allow_for_the_gap(stage)
            for path in stage.path.iterdir():
                path.replace(home.path / path.name)
        finally:
            shutil.rmtree(stage.path, ignore_errors=True)
    return made


def _unpack(backup: Path, folder: Path) -> int:
    try:
        with zipfile.ZipFile(backup) as archive:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=_Manifest)
            if manifest.format > FORMAT:
                raise BadInput(f"{backup} was made by a newer SPINA; upgrade SPINA to restore it")
            size = sum(entry.file_size for entry in archive.infolist())
            if size > shutil.disk_usage(folder.parent).free:
                raise SpinaError(f"the backup needs {size / 1e6:,.1f} MB in {folder.parent}; free some disk space")
            archive.extractall(folder, [name for name in archive.namelist() if name != MANIFEST])
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError, msgspec.DecodeError):
        raise BadInput(f"{backup} is damaged, or is not from `spina backup`; use another backup") from None
    except OSError as error:
        raise SpinaError(f"cannot restore {backup}: {error.strerror}; check its name and the disk's space") from None
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    return manifest.made


def _allow_for_the_gap(home: Home) -> None:
    if (home.path / "members.db").exists():
        # One that was still open in the backup may have been used since, and would work a second time.
        with closing(connect(home.path / "members.db")) as members, members:
            members.execute("DELETE FROM invitations WHERE redeemed_by IS NULL")
    if (home.path / FILE).exists():
        _adopt_folders(home)
        if (home.path / "ledgers.db").exists():
            asyncio.run(_let_go_of_the_ledger(home))
    else:
        home.write(RESTORED, b"")


def _adopt_folders(home: Home) -> None:
    """A private folder is also known by its inode, which is another on this disk."""
    chosen = settings.load(home, FILE, Settings)
    for folder in chosen.folders:
        with suppress(OSError):
            folder.inode = Path(folder.path).stat().st_ino
    settings.save(home, FILE, chosen)


async def _let_go_of_the_ledger(home: Home) -> None:
    """A standby closes its own ledger at its start, but one that was leading may have written more to it."""
    ledgers = await Ledgers.open(home.path / "ledgers.db")
    try:
        await ledgers.hand_over(close=False, begin=False)
    finally:
        await ledgers.database.close()
