import msgspec
from aiohttp import web

from peer import folders
from peer.status import folder_status
from peer.web.exchange import body, peer_of, reply

routes = web.RouteTableDef()


class Place(msgspec.Struct, forbid_unknown_fields=True):
    path: str


class Change(Place):
    shared: bool = False
    mirror: bool = False
    address: str | None = None
    dry_run: bool = False


@routes.get("/api/folders")
async def listing(request: web.Request) -> web.Response:
    peer = peer_of(request)
    return reply({"folders": [folder_status(peer, folder) for folder in peer.settings.folders]})


@routes.post("/api/folders")
async def put(request: web.Request) -> web.Response:
    change = await body(request, Change)
    return reply({"exposes": await folders.put(peer_of(request), **msgspec.structs.asdict(change))})


@routes.post("/api/folders/add")
async def add(request: web.Request) -> web.StreamResponse:
    await folders.add(peer_of(request), (await body(request, Place)).path)
    return await listing(request)


@routes.post("/api/folders/remove")
async def remove(request: web.Request) -> web.StreamResponse:
    await folders.remove(peer_of(request), (await body(request, Place)).path)
    return await listing(request)


@routes.post("/api/folders/confirm")
async def confirm(request: web.Request) -> web.Response:
    return reply({"confirmed": await folders.confirm(peer_of(request), (await body(request, Place)).path)})


@routes.post("/api/folders/rescan")
async def rescan(request: web.Request) -> web.StreamResponse:
    """Also tries the skipped files again, and answers when it is done."""
    await peer_of(request).indexer.scan(retry=True)
    return await listing(request)
