"""The map of the user's own history, where to go next, and the refitted distance."""

from typing import Annotated

import msgspec
from aiohttp import web

from peer.map.guide import BEST, Predictor
from peer.map.page import notice_page
from peer.web.exchange import parameters, peer_of, reply
from protocol.errors import SpinaError

routes = web.RouteTableDef()


class WhereNext(msgspec.Struct):
    q: str
    limit: Annotated[int, msgspec.Meta(ge=1, le=50)] = 5
    predictor: Predictor = BEST


@routes.get("/map")
async def page(request: web.Request) -> web.Response:
    try:
        html, policy = await peer_of(request).map.page()
    except SpinaError as error:
        html, policy = notice_page(str(error))
    headers = {"Content-Security-Policy": f"{policy}; frame-ancestors 'self'"}
    return web.Response(text=html, content_type="text/html", headers=headers)


@routes.get("/api/map")
async def figures(request: web.Request) -> web.Response:
    return reply(await peer_of(request).map.figures())


@routes.get("/api/map/next")
async def where_next(request: web.Request) -> web.Response:
    asked = parameters(request, WhereNext)
    return reply(await peer_of(request).map.where_next(asked.q, asked.limit, asked.predictor))


@routes.get("/api/map/distance")
async def distance(request: web.Request) -> web.Response:
    return reply(await peer_of(request).map.distance())


@routes.post("/api/map/distance")
async def apply_distance(request: web.Request) -> web.Response:
    return reply(await peer_of(request).map.apply_distance())


@routes.delete("/api/map/distance")
async def withdraw_distance(request: web.Request) -> web.Response:
    return reply(await peer_of(request).map.withdraw_distance())
