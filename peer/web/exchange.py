"""What every route needs: the peer, typed input, and JSON output."""

from typing import TypeVar

import msgspec
from aiohttp import web

from peer.daemon import Peer
from protocol.errors import BadInput

PEER = web.AppKey("peer", Peer)

Input = TypeVar("Input")


def peer_of(request: web.Request) -> Peer:
    return request.app[PEER]


def parameters(request: web.Request, kind: type[Input], lists: tuple[str, ...] = ()) -> Input:
    """The query string. A name in `lists` may be given several times."""
    query = request.query
    try:
        return msgspec.convert({k: query.getall(k) if k in lists else query[k] for k in query}, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(f"a parameter is wrong: {error}") from None


async def body(request: web.Request, kind: type[Input]) -> Input:
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadInput(f"the request's JSON is wrong: {error}") from None


def reply(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
