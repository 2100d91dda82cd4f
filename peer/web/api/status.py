from typing import Annotated, Literal

import msgspec
from aiohttp import web

from peer.status import skips, status_of
from peer.web.access import ACCESS
from peer.web.exchange import body, parameters, peer_of, reply

routes = web.RouteTableDef()


class Paging(msgspec.Struct):
    offset: Annotated[int, msgspec.Meta(ge=0, le=10**9)] = 0
    limit: Annotated[int, msgspec.Meta(ge=1, le=10_000)] = 100


class Choices(msgspec.Struct, forbid_unknown_fields=True):
    scope: Literal["network", "local"] | None = None
    contribute: bool | None = None
    introduced: bool | None = None


class Target(msgspec.Struct):
    path: Annotated[str, msgspec.Meta(pattern="^/", max_length=500)]


@routes.get("/api/status")
async def status(request: web.Request) -> web.Response:
    return reply(status_of(peer_of(request)))


@routes.get("/api/skipped")
async def skipped(request: web.Request) -> web.Response:
    paging = parameters(request, Paging)
    total, files = skips(peer_of(request), paging.offset, paging.limit)
    return reply({"total": total, "skipped": files})


@routes.get("/api/settings")
async def choices(request: web.Request) -> web.Response:
    settings = peer_of(request).settings
    return reply(Choices(settings.scope, settings.contribute, settings.introduced))


@routes.post("/api/settings")
async def choose(request: web.Request) -> web.StreamResponse:
    peer, chosen = peer_of(request), await body(request, Choices)
    for name, value in msgspec.structs.asdict(chosen).items():
        if value is not None:
            setattr(peer.settings, name, value)
    peer.save_settings()
    if not peer.settings.contribute:
        await peer.behaviour.withdraw()
    return await choices(request)


@routes.post("/api/ticket")
async def ticket(request: web.Request) -> web.Response:
    access, url = request.app[ACCESS], peer_of(request).url
    return reply({"once": f"{url}/?key={access.ticket()}", "lasting": f"{url}/?key={access.key}"})


@routes.post("/api/ticket/path")
async def ticket_for_path(request: web.Request) -> web.Response:
    return reply({"ticket": request.app[ACCESS].ticket((await body(request, Target)).path)})
