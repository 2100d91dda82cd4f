"""Remembers which drive each folder is on, to tell an unplugged drive from files that were deleted."""

import os
from pathlib import Path

from storage.home import Home

_FILE = "drives.json"


class Drives:
    """A drive is known by its mount point, since device numbers change from one boot to the next."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.mounts: dict[str, str] = home.read_json(_FILE) or {}

    def remember(self, mounts: dict[str, str]) -> None:
        if mounts != self.mounts:
            self._home.write_json(_FILE, mounts)
            self.mounts = mounts


def mount_point(folder: str) -> str:
    return next((str(place) for place in (Path(folder), *Path(folder).parents) if os.path.ismount(place)), folder)


def is_unplugged(mount: str) -> bool:
    """A drive that was never seen, whose `mount` is "", counts as unplugged."""
    return not (os.path.ismount(mount) and os.path.exists(mount))  # noqa: PTH110 - it never raises
