"""How a peer is doing, for `spina status` and the app."""

import os
from dataclasses import asdict
from typing import Any

import msgspec

from peer.daemon import Peer
from peer.extraction import Skip
from peer.indexing.walking import readable
from peer.settings import Folder
from storage.index.files import skipped_files
from storage.index.shelf import PRIVATE, SHARED

_LISTED = 100


def status_of(peer: Peer) -> dict[str, Any]:
    shared, private = peer.index.shelf(SHARED).documents, peer.index.shelf(PRIVATE).documents
    total, skipped = skips(peer, 0, _LISTED)
    problems = [peer.indexer.problem, peer.uplink.problem, peer.mirrored.state.problem]
    problems.append(peer.shipper.problem if peer.shipper else "")
    if not peer.credentials.enrolled and any(folder.mirror for folder in peer.settings.folders):
        problems.append("a mirror needs a network; join one with `spina peer --join INVITATION`")
    server = peer.server_status()
    return {
        "role": "peer",
        **server,
        "ready": peer.ready and server.get("ready", True),
        "url": peer.url,
        "name": peer.name,
        "id": peer.credentials.id,
        "documents": shared + private,
        "shared_documents": shared,
        "enrolled": peer.credentials.enrolled,
        "connected": peer.uplink.connected,
        "contributing": peer.settings.contribute,
        "scope": peer.settings.scope,
        "languages": peer.languages,
        "tasks": peer.policy.tasks,
        "indexing": None if peer.indexer.ready else asdict(peer.indexer.progress),
        "meaning": peer.meaning.status() if peer.meaning else None,
        "opensearch": peer.shipper.status() if peer.shipper else None,
        "mirror_holder": peer.mirrored.state.holder,
        "mirrors_held": sorted(copy.library.name for copy in peer.mirrors.copies.values()),
        "problems": list(dict.fromkeys(filter(None, [*problems, server.get("problem"), *server.get("problems", ())]))),
        "folders": [folder_status(peer, folder) for folder in peer.settings.folders],
        "skipped_total": total,
        "skipped": skipped,
    }


def folder_status(peer: Peer, folder: Folder) -> dict[str, Any]:
    state, watcher = peer.indexer.states.get(folder.path), peer.indexer.watchers.get(folder.path)
    problems = [f"{readable(name)}: {cause}" for name, cause in state.problems.items()][:_LISTED] if state else []
    if state and not state.available:
        cause = "it is missing or empty" if state.emptied else "its drive is unplugged"
        withheld = ", but members cannot find it" if state.emptied and folder.shared else ""
        problems = [f"{cause}; its index is kept until you remove it{withheld}"]
    elif watcher and watcher.problem:
        problems.append(watcher.problem)
    return {
        "path": readable(folder.path),
        "shared": folder.shared,
        "mirror": folder.mirror,
        "address": folder.address,
        "published": folder.published,
        "available": not state or state.available,
        "held": sorted(state.held.values())[:_LISTED] if state else [],
        "held_total": len(state.held) if state else 0,
        "problems": problems,
    }


def skips(peer: Peer, offset: int, limit: int) -> tuple[int, list[dict[str, str]]]:
    total, files = skipped_files(peer.index.database.reader, offset, limit)
    return total, [
        {"name": file.name, "path": readable(os.fsdecode(file.path)), **msgspec.structs.asdict(skip)}
        for file in files
        for skip in msgspec.msgpack.decode(file.skipped or b"", type=list[Skip])
    ]
