"""Lists a folder's files without opening one. Links are never followed."""

import os
import stat
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from peer.extraction.result import Unreadable
from peer.indexing.ignoring import IGNORE_FILE, Rules
from peer.settings import Folder

PLACEHOLDER, FORBIDDEN = -1, -2
"""The sizes noted for files that cannot be read now, so that they count as changed once they can."""

_HOME_FILES = {"api-token", "key.pem"}
"""Any node's home holds secrets and the text of private folders."""
_WINDOWS_CLOUD = 0x1000 | 0x40000 | 0x400000
_MACOS_DATALESS = 0x40000000
_READABLE_BY_OTHERS = stat.S_IRGRP | stat.S_IROTH


class Found(NamedTuple):
    """A file is `held` back if it is in a shared folder but looks as if it was not meant to be shared."""

    size: int
    modified: int
    inode: int
    name: str
    folder: Folder
    held: bool

    @property
    def shared(self) -> bool:
        return self.folder.shared and not self.held

    @property
    def address(self) -> str:
        base = self.folder.address if self.shared else ""
        if base.startswith("smb:"):
            return f"{base.rstrip('/')}/{quote(self.name)}"
        return base and "\\".join([base.rstrip("\\"), *self.name.split("/")])


@dataclass
class Walk:
    """One walk of one folder: all of it, or only the `targets` and what is below them."""

    folder: Folder
    folders: list[Folder]
    targets: Collection[str] | None = None
    found: dict[str, Found] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    unlisted: list[str] = field(default_factory=list)
    """Folders that failed to list, as a network drive does for a moment. What was known of them still stands."""
    missing: bool = False
    empty: bool = False

    def run(self) -> "Walk":
        root = self.folder.path
        self._stops = {folder.path for folder in self.folders}
        nested = [other for other in self.folders if not other.shared and self.folder.holds(other.path)]
        self._private = {folder.inode for folder in nested if folder.inode}
        self._way = {str(parent) for target in self.targets or () for parent in Path(target).parents}
        whole = self.targets is None or any(Folder(target).holds(root) for target in self.targets)
        try:
            status = Path(root).stat()
            self._open_to = status.st_mode & _READABLE_BY_OTHERS if self.folder.shared else 0
            if stat.S_ISDIR(status.st_mode):
                with os.scandir(root) as entries:
                    self.empty = next(entries, None) is None
                pending = [(root, "", Rules(), whole, False)]
                while pending:
                    pending += self._list(*pending.pop())
            elif whole:
                self._note(root, Path(root).name, status, status.st_ino, held=False)
        except OSError:
            self.missing = True
        return self

    def _list(
        self, path: str, above: str, rules: Rules, whole: bool, held: bool
    ) -> list[tuple[str, str, Rules, bool, bool]]:
        try:
            with os.scandir(path) as listing:
                entries = list(listing)
            names = {entry.name for entry in entries}
            if names >= _HOME_FILES:
                return []
            if IGNORE_FILE in names:
                rules = rules.with_file(Path(path, IGNORE_FILE), above)
        except (OSError, ValueError, Unreadable) as error:
            cause = error.strerror if isinstance(error, OSError) else f"its {IGNORE_FILE} cannot be read: {error}"
            self.problems[above or "."] = str(cause)
            if not isinstance(error, PermissionError | FileNotFoundError | ValueError | Unreadable):
                self.unlisted.append(path)
            return []
        below = []
        for entry in entries:
            wanted = whole or entry.path in (self.targets or ())
            if not (wanted or entry.path in self._way) or entry.path in self._stops:
                continue
            try:
                status, inode = entry.stat(follow_symlinks=False), entry.inode()
            except OSError:
                continue
            leaf, is_folder = entry.name, stat.S_ISDIR(status.st_mode)
            stub = leaf.startswith(".") and leaf.endswith(".icloud")
            leaf = leaf[1 : -len(".icloud")] if stub else leaf
            name = above + leaf + "/" * is_folder
            if rules.ignores(name, leaf) or getattr(status, "st_reparse_tag", 0) == 0xA0000003:  # A junction.
                continue
            # A private folder is also known by its inode, so that renaming it does not share it.
            doubtful = held or bool(self._open_to & ~status.st_mode) or inode in self._private
            if is_folder:
                below.append((entry.path, name, rules, wanted, doubtful))
            elif wanted and stat.S_ISREG(status.st_mode):
                self._note(os.path.join(path, leaf), name, status, inode, doubtful, stub)  # noqa: PTH118
        return below

    def _note(self, path: str, name: str, status: os.stat_result, inode: int, held: bool, stub: bool = False) -> None:
        size = status.st_size
        if (
            stub
            or getattr(status, "st_file_attributes", 0) & _WINDOWS_CLOUD
            or getattr(status, "st_flags", 0) & _MACOS_DATALESS
        ):
            size = PLACEHOLDER
        elif not os.access(path, os.R_OK):
            size = FORBIDDEN
        name = readable(name)
        held = held and self.folder.shared and name not in self.folder.confirmed
        self.found[path] = Found(size, min(status.st_mtime_ns, 2**63 - 1), inode & (2**63 - 1), name, self.folder, held)


def readable(name: str) -> str:
    """A name need not be UTF-8. This is for showing it; the path keeps the real bytes."""
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")
