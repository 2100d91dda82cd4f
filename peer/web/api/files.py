"""This computer's own files: where a document is, opening it, and choosing a folder."""

import asyncio
import os
from pathlib import Path
from typing import Literal

import msgspec
from aiohttp import web

from peer.indexing.walking import readable
from peer.settings import resolved
from peer.web import desktop
from peer.web.exchange import body, peer_of, reply
from protocol.errors import BadInput, NotFound
from protocol.search import owner_of

routes = web.RouteTableDef()
_LISTED = 2000


class Opening(msgspec.Struct):
    what: Literal["file", "folder"]


@routes.get("/api/documents/{id}/place")
async def place(request: web.Request) -> web.Response:
    peer, id = peer_of(request), request.match_info["id"]
    if owner_of(id) != peer.credentials.id:
        return reply({"path": "", "opens": False, "private": False})
    path = _path_of(request)
    opens = desktop.is_document(path) and not peer.library.document(id).key
    return reply({"path": readable(str(path)), "opens": opens, "private": not peer.is_shared(id)})


@routes.post("/api/documents/{id}/open")
async def open_on_desktop(request: web.Request) -> web.Response:
    what = (await body(request, Opening)).what
    await asyncio.to_thread(desktop.open_document if what == "file" else desktop.show_in_folder, _path_of(request))
    return reply({"opened": what})


@routes.get("/api/browse")
async def browse(request: web.Request) -> web.Response:
    return reply(await asyncio.to_thread(_listing, Path(resolved(request.query.get("folder") or "~"))))


def _path_of(request: web.Request) -> Path:
    library = peer_of(request).library
    path = os.fsdecode(library.file_of(library.document(request.match_info["id"])).path)
    if os.path.realpath(path) != path:
        raise NotFound("a link has taken this file's place")
    return Path(path)


def _listing(folder: Path) -> dict[str, object]:
    """What can be indexed below a folder: its folders and its files of records."""
    try:
        with os.scandir(folder) as entries:
            found = [
                {"name": readable(entry.name), "path": readable(entry.path), "folder": is_folder}
                for entry in sorted(entries, key=lambda entry: entry.name.casefold())
                if not entry.name.startswith(".")
                and ((is_folder := os.path.isdir(entry)) or entry.name.lower().endswith(".jsonl"))  # noqa: PTH112
            ]
    except OSError as error:
        raise BadInput(f"{readable(str(folder))} cannot be listed ({error.strerror}); choose another") from None
    return {"path": readable(str(folder)), "parent": readable(str(folder.parent)), "entries": found[:_LISTED]}
