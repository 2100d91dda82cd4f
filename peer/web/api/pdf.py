from collections.abc import Callable
from typing import Annotated

import msgspec
from aiohttp import web

from peer.extraction.workers import WorkerFailed
from peer.web.exchange import parameters, peer_of, reply
from peer.web.originals import ORIGINAL
from peer.web.pdf_pages import draw_page, page_sizes
from protocol.errors import Refused

routes = web.RouteTableDef()
_SECONDS = 20


class PageWanted(msgspec.Struct):
    q: str = ""
    width: Annotated[int, msgspec.Meta(ge=100, le=3000)] = 1200


@routes.get("/api/documents/{id}/pages")
async def sizes(request: web.Request) -> web.Response:
    return reply({"pages": await _from_pdf(request, page_sizes)})


@routes.get(r"/api/documents/{id}/pages/{index:[0-9]{1,7}}")
async def page(request: web.Request) -> web.Response:
    peer, wanted, index = peer_of(request), parameters(request, PageWanted), int(request.match_info["index"])
    return reply(
        await _from_pdf(request, draw_page, index, wanted.width, peer.searcher.parse(wanted.q), peer.languages)
    )


async def _from_pdf(request: web.Request, function: Callable[..., object], *arguments: object) -> object:
    peer = peer_of(request)
    data = await request.app[ORIGINAL].of(peer.reader, request.match_info["id"])
    try:
        return await peer.workers.run(function, data, *arguments, seconds=_SECONDS)
    except WorkerFailed as failure:
        raise Refused(f"this PDF could not be drawn: {failure.detail}") from None
