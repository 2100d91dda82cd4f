"""What a peer remembers of its flags and of its user's choices, in `peer.json`."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from protocol.addresses import host_name
from protocol.errors import BadInput

FILE = "peer.json"
PAGES = "pages"
"""A private folder in the home, for the web pages that the browser extension adds."""
_NETWORK_ADDRESS = re.compile(r"(smb://|\\\\)[^\x00-\x1f]{1,500}")


class Folder(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """A folder, or a file of records. `confirmed` are names below it that are shared despite tighter permissions.

    `published` is its title on the patrons' portal, if it is there.
    """

    path: str
    shared: bool = False
    mirror: bool = False
    address: str = ""
    confirmed: list[str] = []
    inode: int = 0
    published: str = ""

    @classmethod
    def checked(cls, path: str, *, shared: bool = False, mirror: bool = False, address: str = "") -> "Folder":
        place = resolved(path)
        if not os.path.exists(place):  # noqa: PTH110 - unlike Path.exists, it takes any text
            raise BadInput(f"{path} does not exist; give a folder or a .jsonl file of records")
        if not (Path(place).is_dir() or place.lower().endswith(".jsonl")):
            raise BadInput(f"{path} is neither a folder nor a .jsonl file of records; give the folder that it is in")
        if address and not _NETWORK_ADDRESS.fullmatch(address):
            raise BadInput("a folder's address must look like smb://server/share or \\\\server\\share")
        return cls(place, shared or mirror, mirror, address, inode=Path(place).stat().st_ino)

    def publish(self, title: str = "") -> None:
        if not self.shared:
            raise BadInput(f"{self.path} is private, and only a shared folder can be published; share it first")
        if len(title) > 100 or not title.isprintable():
            raise BadInput("a collection's title takes up to 100 printable characters")
        name = os.fsencode(Path(self.path).name).decode(errors="replace").removesuffix(".jsonl")
        self.published = title.strip() or self.published or name or "Collection"

    def holds(self, path: str) -> bool:
        return path == self.path or path.startswith(self.path.rstrip(os.sep) + os.sep)


def resolved(path: str) -> str:
    if not path.strip() or "\0" in path:
        raise BadInput("that is not a path; give a folder or a .jsonl file of records")
    return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111 - Path.expanduser fails on an unknown user


def folder_of(path: str, folders: list[Folder]) -> Folder | None:
    """The innermost one decides, so a private folder stays private inside a shared one."""
    return max((folder for folder in folders if folder.holds(path)), key=lambda folder: len(folder.path), default=None)


class Portal(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """It is off without `listen`. `rate` is requests a minute for each patron."""

    listen: str = ""
    title: str = "Search the collections"
    prefix: str = ""
    rate: Annotated[int, msgspec.Meta(ge=1)] = 120
    proxies: tuple[str, ...] = ("127.0.0.1", "::1")


class Settings(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    folders: list[Folder] = []
    name: str = ""
    languages: tuple[str, ...] = ("en",)
    scope: Literal["network", "local"] = "network"
    contribute: bool = False
    meaning: str = ""
    standby: str = ""
    hold_mirrors: bool = False
    mirror_quota_gb: float = 20.0
    port: int = 0
    last_port: int = 7478
    web_host: str = "127.0.0.1"
    browser: bool = True
    rescan_seconds: float = 0.0
    introduced: bool = False
    portal: Portal = msgspec.field(default_factory=Portal)

    @property
    def own_name(self) -> str:
        return self.name[:60] or host_name()

    def put(self, folder: Folder, *, keep_address: bool = True) -> None:
        """A folder that was there keeps its address, confirmations and publication for as long as it stays shared."""
        for old in self.folders:
            if old.path == folder.path and folder.shared:
                folder.address = old.address if keep_address and not folder.address else folder.address
                folder.confirmed, folder.published = folder.confirmed or old.confirmed, old.published
        self.folders = [*(old for old in self.folders if old.path != folder.path), folder]
