"""The portal's HTTP server. It shares no route, cookie or token with the owner's app."""

import asyncio
import logging
import math
import re
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler

from peer.daemon import Peer
from peer.portal.limits import Clients, RateLimit
from peer.portal.pages import LONGEST_QUERY, Pages
from peer.portal.rendering import POLICY
from protocol.addresses import http_url, join_address, split_address
from protocol.errors import BadInput, NotFound, SpinaError

MAX_AT_ONCE = 64
MAX_AT_ONCE_EACH = 16
_SEARCHES_AT_ONCE = 2
"""So that patrons leave threads for the owner and the network."""
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_PROBLEMS = {
    400: ("That cannot be searched for", f"Try fewer words: a search takes up to {LONGEST_QUERY} characters."),
    404: ("There is no such page", "The link may be mistyped, or the item may have been withdrawn."),
    429: ("Too many requests", "Please wait a moment, and try again."),
    503: ("Not available just now", "Please try again in a little while."),
}


def _without_the_patron(record: logging.LogRecord) -> bool:
    """aiohttp logs a failure with the client's address, and a request that it cannot parse with its query."""
    record.msg, record.args = "The portal failed to answer a request.", ()
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError | ConnectionError))


log = logging.getLogger(__name__)
log.addFilter(_without_the_patron)


class Gate:
    """Limits every request, and turns every failure into a page that says nothing of this machine."""

    def __init__(self, peer: Peer, pages: Pages, prefix: str) -> None:
        self._pages, self._prefix = pages, prefix
        self._clients = Clients(peer.settings.portal.proxies)
        self.rate = RateLimit(peer.settings.portal.rate)
        self._busy = Counter[str]()

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        client = self._clients.of(request.remote or "", request.headers.getall("X-Forwarded-For", ()))
        if seconds := self.rate.wait(client, time.monotonic()) or self._busy[client] >= MAX_AT_ONCE_EACH:
            return self._problem(request, 429, seconds)
        if self._busy.total() >= MAX_AT_ONCE:
            return self._problem(request, 503, 5)
        self._busy[client] += 1
        try:
            return await handler(request)
        except (NotFound, web.HTTPClientError):
            return self._problem(request, 404)
        except SpinaError as error:
            return self._problem(request, 400 if isinstance(error, BadInput) else 503)
        finally:
            self._busy -= Counter([client])

    def _problem(self, request: web.Request, status: int, seconds: float = 0) -> web.Response:
        depth = request.rel_url.raw_path.removeprefix(self._prefix).count("/") - 1
        heading, advice = _PROBLEMS[status]
        response = self._pages.page("problem.html", status, heading=heading, advice=advice, root="./" + "../" * depth)
        if seconds:
            response.headers["Retry-After"] = str(math.ceil(seconds))
        return response


def _application(pages: Pages, gate: Gate, prefix: str) -> web.Application:
    searching = asyncio.Semaphore(_SEARCHES_AT_ONCE)

    async def search(request: web.Request) -> web.Response:
        async with searching:
            return await pages.search(request)

    async def to_the_folder(request: web.Request) -> web.Response:
        raise web.HTTPFound(request.rel_url.with_path(f"{prefix}/", keep_query=True))

    async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
        response.headers["Server"] = "SPINA"
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)

    app = web.Application(middlewares=[gate.guard])
    app.on_response_prepare.append(add_headers)
    routes = {"/": search, "/item": pages.item, "/file": pages.file} | ({"": to_the_folder} if prefix else {})
    app.add_routes(web.get(prefix + path, handler) for path, handler in routes.items())
    return app


@asynccontextmanager
async def serving_portal(peer: Peer) -> AsyncIterator[str]:
    """Yields its address. Port 0 is remembered as the port that it gave, since a proxy must find it again."""
    settings, pages = peer.settings.portal, Pages(peer)
    host, port = split_address(settings.listen)
    prefix = f"/{settings.prefix.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", prefix, re.ASCII):
        raise BadInput("--portal-prefix takes a plain path, such as /catalogue")
    gate = Gate(peer, pages, prefix)
    runner = web.AppRunner(
        _application(pages, gate, prefix), access_log=None, logger=log, shutdown_timeout=0.5, keepalive_timeout=30
    )
    await runner.setup()
    forgetting = asyncio.create_task(_forget_patrons(gate.rate))
    try:
        try:
            await web.TCPSite(runner, host or "127.0.0.1", port).start()
        except OSError as error:
            raise SpinaError(f"cannot listen on {settings.listen}: {error.strerror}; choose another --portal") from None
        bound, port = runner.addresses[0][:2]
        settings.listen = join_address(host or bound, port)
        yield f"{http_url(bound, port)}{prefix}/"
    finally:
        forgetting.cancel()
        await runner.cleanup()


async def _forget_patrons(rate: RateLimit) -> None:
    while True:
        await asyncio.sleep(60)
        rate.forget(time.monotonic())
