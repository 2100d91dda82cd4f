from typing import Annotated

import msgspec
from aiohttp import web

from peer.web.downloads import download
from peer.web.exchange import parameters, peer_of, reply
from protocol.documents import MAX_PASSAGES, ReadText

routes = web.RouteTableDef()


class TextWanted(msgspec.Struct):
    q: str = ""
    first: Annotated[int, msgspec.Meta(ge=0, le=2**20)] = 0
    count: Annotated[int, msgspec.Meta(ge=1, le=MAX_PASSAGES)] = MAX_PASSAGES


@routes.get("/api/documents/{id}")
async def details(request: web.Request) -> web.Response:
    peer = peer_of(request)
    found = await peer.reader.describe(request.match_info["id"], peer.searcher.parse(request.query.get("q", "")))
    fields = msgspec.structs.asdict(found) | {"snippet": msgspec.structs.asdict(found.snippet)}
    del fields["digest"]
    return reply(fields)


@routes.get("/api/documents/{id}/text")
async def text(request: web.Request) -> web.Response:
    peer, wanted = peer_of(request), parameters(request, TextWanted)
    read = ReadText(request.match_info["id"], wanted.first, wanted.count, peer.searcher.parse(wanted.q))
    found = await peer.reader.text(read)
    return reply({"passages": [msgspec.structs.asdict(passage) for passage in found.passages], "total": found.total})


@routes.get("/api/documents/{id}/raw")
async def raw(request: web.Request) -> web.StreamResponse:
    return await download(request, peer_of(request).reader, request.match_info["id"])
