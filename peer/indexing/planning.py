"""Compares the folders with the index, and says what to do."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import msgspec

from peer.extraction import Skip
from peer.indexing.drives import is_unplugged, mount_point
from peer.indexing.walking import Found, Walk, readable
from peer.settings import PAGES, Folder, folder_of
from protocol.message import hash_of
from storage.index.files import File, file_by_id, files_under
from storage.index.shelf import PRIVATE, SHARED

Retry = Callable[[bytes], bool]
"""Whether to read an unchanged file again, given why it was skipped."""


@dataclass
class Plan:
    """A file to `read` is extracted. One to `restate` is indexed again from its stored text, and is not opened."""

    walks: list[Walk]
    read: list[File] = field(default_factory=list)
    restate: list[File] = field(default_factory=list)
    withdraw: list[File] = field(default_factory=list)
    remove: list[File] = field(default_factory=list)
    unavailable: set[str] = field(default_factory=set)
    """Folders that are missing or empty. Their index is kept."""
    emptied: set[str] = field(default_factory=set)
    """Those of them whose drive is still there. Their owner may have deleted the files, so they are not shared."""
    mounts: dict[str, str] = field(default_factory=dict)


@dataclass
class Planner:
    folders: list[Folder]
    home: str
    analysis: str
    secret: str
    _departed: dict[bytes, int] = field(default_factory=dict, init=False)
    """The ids of renamed files that have gone since, perhaps only for the moment that an editor takes to save."""

    def plan(
        self, reader: sqlite3.Connection, targets: Collection[str] | None, retry: Retry, mounts: dict[str, str]
    ) -> Plan:
        plan = Plan([Walk(folder, self.folders, targets).run() for folder in self.folders])
        plan.unavailable = {walk.folder.path for walk in plan.walks if self._vanished(reader, walk)}
        for path in (folder.path for folder in self.folders):
            plan.mounts[path] = mounts.get(path, "") if path in plan.unavailable else mount_point(path)
        plan.emptied = {path for path in plan.unavailable if not is_unplugged(plan.mounts[path])}
        roots = [b""] if targets is None else map(os.fsencode, targets)
        known = {os.fsdecode(file.path): file for root in roots for file in files_under(reader, root)}
        found = {path: found for walk in plan.walks for path, found in walk.found.items()}
        unlisted = [Folder(path) for walk in plan.walks for path in walk.unlisted]

        gone: dict[int, File] = {}
        for path in known.keys() - found.keys():
            file, folder = known[path], folder_of(path, self.folders)
            if not folder or not (folder.path in plan.unavailable or folder_of(path, unlisted)):
                gone[file.id] = file
            elif file.shelf == SHARED and folder.path in plan.emptied:
                plan.restate.append(file._replace(shelf=PRIVATE, address="", analysis=self.analysis))
            elif file.analysis != self.analysis and file.modified:
                plan.restate.append(file._replace(analysis=self.analysis))
        moved = {key: file for file in gone.values() for key in _marks(file)}

        given: set[int] = set()
        for path, here in found.items():
            old = known.get(path) or next((moved[key] for key in _marks(here) if key in moved), None)
            if old and path not in known and not gone.pop(old.id, None):
                old = None
            new = self._file(old.id if old else self._new_id(reader, path, given), path, here)
            given.add(new.id)
            if old and old.shelf == SHARED != new.shelf:
                plan.withdraw.append(old)
            # Some drives renumber their files at each mount, so a new inode counts only beside an event or a move.
            replaced = old and old.inode != new.inode and (path not in known or path in (targets or ()))
            if not old or replaced or not _same_content(old, new) or (old.skipped and retry(old.skipped)):
                plan.read.append(new)
            elif (new := new._replace(skipped=old.skipped)) != old._replace(inode=new.inode):
                plan.restate.append(new)
        plan.remove = list(gone.values())
        self._departed |= {file.path: file.id for file in plan.remove if file.id != self._id_of(file.path)}
        return plan

    def _vanished(self, reader: sqlite3.Connection, walk: Walk) -> bool:
        """An empty folder keeps its index as a missing one does, unless its last file was just seen to be deleted."""
        if walk.missing or not walk.empty or walk.folder.path == str(Path(self.home, PAGES)):
            return walk.missing
        files = files_under(reader, os.fsencode(walk.folder.path))
        return bool(files) and not (len(files) == 1 and os.fsdecode(files[0].path) in (walk.targets or ()))

    def _file(self, number: int, path: str, found: Found) -> File:
        root = found.folder.path
        folder = "" if root == path else readable(root.rpartition(os.sep)[2] or root)  # A drive has no name.
        shelf = SHARED if found.shared else PRIVATE
        stamp = found.size, found.modified, found.inode
        return File(number, os.fsencode(path), *stamp, found.name, folder, found.address, shelf, self.analysis)

    def _new_id(self, reader: sqlite3.Connection, path: str, given: Collection[int]) -> int:
        """A file that comes back to its path gets its id back, and so its history. The secret keeps the path hidden."""
        number = self._departed.pop(os.fsencode(path), 0) or self._id_of(os.fsencode(path))
        return secrets.randbits(63) if number in given or file_by_id(reader, number) else number

    def _id_of(self, path: bytes) -> int:
        return hash_of(path, self.secret.encode())


def may_work_now(skipped: bytes) -> bool:
    """The cause was a passing one, or what the file needed has been installed since."""
    return any(
        skip.reason == "unavailable"
        or (skip.advice.startswith("Install tesseract") and shutil.which("tesseract"))
        or (skip.advice.startswith("Install the legacy extra") and find_spec("xberg"))
        for skip in msgspec.msgpack.decode(skipped, type=list[Skip])
    )


def _marks(file: File | Found) -> list[tuple[object, ...]]:
    """What a file still has after a rename, a move to another drive, a move and an edit, or a restore and a rename."""
    leaf, stamp = file.name.rpartition("/")[2], (file.size, file.modified)
    return [(file.inode, *stamp), (leaf, *stamp), (leaf, file.inode), stamp]


def _same_content(old: File, new: File) -> bool:
    same_kind = old.name == new.name or Path(old.name).suffix == Path(new.name).suffix
    return (old.size, old.modified) == (new.size, new.modified) and same_kind
