"""The owner's side of the patrons' portal: which folders it shows."""

import msgspec
from aiohttp import web

from peer.indexing.walking import readable
from peer.settings import resolved
from peer.web.exchange import body, peer_of, reply
from protocol.errors import NotFound

routes = web.RouteTableDef()


class Publication(msgspec.Struct, forbid_unknown_fields=True):
    path: str
    published: bool = True
    title: str = ""


@routes.get("/api/portal")
async def collections(request: web.Request) -> web.Response:
    peer = peer_of(request)
    published = [{"path": readable(f.path), "title": f.published} for f in peer.settings.folders if f.published]
    return reply({"url": peer.home.read_json("daemon.json").get("portal", ""), "collections": published})


@routes.post("/api/portal")
async def publish(request: web.Request) -> web.StreamResponse:
    peer, wanted = peer_of(request), await body(request, Publication)
    folder = next((f for f in peer.settings.folders if readable(f.path) == readable(resolved(wanted.path))), None)
    if not folder:
        raise NotFound(f"{wanted.path} is not one of this peer's folders; add it with `spina folders share`")
    if wanted.published:
        folder.publish(wanted.title)
    else:
        folder.published = ""
    peer.save_settings()
    return await collections(request)
