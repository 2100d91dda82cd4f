"""Adding, sharing and removing folders while the peer runs."""

import asyncio
import os
from collections import Counter
from pathlib import Path

import msgspec

from peer.daemon import Peer
from peer.extraction.kinds import named_kind
from peer.indexing.walking import Walk, readable
from peer.settings import Folder, folder_of, resolved
from protocol.errors import BadInput, NotFound

_LISTED = 1000


class Exposure(msgspec.Struct):
    """What sharing a folder lets every member search, read and download. The lists stop at a thousand names."""

    path: str
    files: int
    size: int
    types: dict[str, int]
    names: list[str]
    held: list[str]
    private_inside: list[str]


def exposure_of(folder: Folder, folders: list[Folder]) -> Exposure:
    others = [other for other in folders if other.path != folder.path]
    found = Walk(folder, [*others, folder]).run().found.values()
    shared = [file for file in found if file.shared]
    return Exposure(
        readable(folder.path),
        len(shared),
        sum(max(file.size, 0) for file in shared),
        dict(Counter(named_kind(file.name) or "other" for file in shared).most_common(12)),
        sorted(file.name for file in shared)[:_LISTED],
        sorted(file.name for file in found if file.held)[:_LISTED],
        [readable(other.path) for other in others if not other.shared and folder.holds(other.path)],
    )


def folder_named(
    folders: list[Folder], path: str, *, shared: bool = False, mirror: bool = False, address: str = ""
) -> Folder:
    """One that is listed already need not be there now: its drive may be away."""
    known = _known(folders, path)
    if known and not (address or os.path.exists(known.path)):  # noqa: PTH110 - it never raises
        return Folder(known.path, shared or mirror, mirror, inode=known.inode)
    return Folder.checked(known.path if known else path, shared=shared, mirror=mirror, address=address)


async def put(
    peer: Peer, path: str, *, shared: bool, mirror: bool, address: str | None, dry_run: bool
) -> Exposure | None:
    """Adds a folder or changes it. An `address` of None is kept."""
    folder = folder_named(peer.settings.folders, path, shared=shared, mirror=mirror, address=address or "")
    exposure = await asyncio.to_thread(exposure_of, folder, peer.settings.folders) if folder.shared else None
    if not dry_run:
        peer.settings.put(folder, keep_address=address is None)
        await peer.apply_settings()
    return exposure


async def add(peer: Peer, path: str) -> None:
    if (known := _known(peer.settings.folders, path)) and known.shared:
        raise BadInput(f"{path} is indexed already, and shared; unshare it to make it private")
    await put(peer, path, shared=False, mirror=False, address=None, dry_run=False)


async def remove(peer: Peer, path: str) -> None:
    if not (folder := _known(peer.settings.folders, path)):
        raise NotFound(f"{path} is not one of this peer's folders; `spina folders` lists them")
    others = [other for other in peer.settings.folders if other is not folder]
    outer = folder_of(folder.path, others)
    if outer and outer.shared and not folder.shared:
        if Path(folder.path).exists():
            raise BadInput(
                f"{path} is inside the shared folder {readable(outer.path)}, so removing it would share it; "
                "leave it out with .spinaignore and keep it listed, or share it"
            )
        if names := await asyncio.to_thread(_held_only_by, folder, outer, others):
            raise BadInput(
                f"{path} has been renamed, so removing it would share {min(names)}; "
                "first make it private under its new name, or confirm its files"
            )
    peer.settings.folders = others
    await peer.apply_settings()


async def confirm(peer: Peer, path: str) -> int:
    """Shares the files at or below this path that were held back. Returns how many."""
    place, count = Folder(resolved(path)), 0
    for folder in peer.settings.folders:
        names = [name for held, name in peer.indexer.states[folder.path].held.items() if place.holds(readable(held))]
        folder.confirmed = [*folder.confirmed, *names]
        count += len(names)
    if not count:
        raise NotFound(f"nothing at {path} is held back; `spina status` lists what is")
    await peer.apply_settings()
    return count


def _held_only_by(private: Folder, outer: Folder, others: list[Folder]) -> set[str]:
    now, after = (Walk(outer, folders).run().found.values() for folders in ([*others, private], others))
    return {file.name for file in now if file.held} & {file.name for file in after if file.shared}


def _known(folders: list[Folder], path: str) -> Folder | None:
    place = resolved(path)
    return next((folder for folder in folders if place in (folder.path, readable(folder.path))), None)
