from aiohttp import web

from peer.search.request import SearchRequest
from peer.web.exchange import parameters, peer_of, reply

routes = web.RouteTableDef()


@routes.get("/api/search")
async def search(request: web.Request) -> web.Response:
    wanted = parameters(request, SearchRequest, lists=("like", "unlike", "seen"))
    return reply(await peer_of(request).searcher.search(wanted))


@routes.get("/api/complete")
async def complete(request: web.Request) -> web.Response:
    return reply({"completions": await peer_of(request).searcher.complete(request.query.get("q", ""))})
