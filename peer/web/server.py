"""The peer's HTTP server. Every request passes one guard, and every module in `api` adds its routes."""

import importlib
import logging
import pkgutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from aiohttp import web
from aiohttp.http_exceptions import HttpProcessingError
from aiohttp.typedefs import Handler

from peer.daemon import Peer
from peer.web import api
from peer.web.access import ACCESS, Access
from peer.web.exchange import PEER, reply
from peer.web.originals import ORIGINAL, HeldOriginal
from peer.web.pages import add_pages, is_page, locked_page
from protocol.addresses import http_url, join_address
from protocol.errors import BadInput, NotFound, Refused, SpinaError, Unreachable

MAX_BODY = 32 * 2**20
MAX_AT_ONCE = 256
_MAX_LINE = 128 * 1024
_STATUSES = {BadInput: 400, NotFound: 404, Refused: 409, Unreachable: 503}
_DATA_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_PAGE_HEADERS = _DATA_HEADERS | {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'; object-src 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
}


def application(peer: Peer) -> web.Application:
    access, busy = Access(peer.home, peer.credentials.id, peer.settings.web_host), 0

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        nonlocal busy
        if why := access.foreign(request):
            return reply({"error": why}, 403)
        if "key" in request.query and request.method == "GET" and (response := access.let_in(request)):
            return response
        if not access.admits(request, page=is_page(request)):
            return _locked_out(request)
        if busy >= MAX_AT_ONCE:
            return reply({"error": f"over {MAX_AT_ONCE} requests at once; try again shortly"}, 429)
        busy += 1
        try:
            return await handler(request)
        except SpinaError as error:
            status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)
            return reply({"error": str(error)}, status)
        except web.HTTPClientError as error:
            return reply({"error": error.text}, error.status)
        finally:
            busy -= 1

    app = web.Application(middlewares=[guard], client_max_size=MAX_BODY)
    app[PEER], app[ACCESS], app[ORIGINAL] = peer, access, HeldOriginal()
    app.on_response_prepare.append(_add_headers)
    for module in pkgutil.iter_modules(api.__path__):
        app.add_routes(importlib.import_module(f"{api.__name__}.{module.name}").routes)
    add_pages(app)
    return app


def _locked_out(request: web.Request) -> web.Response:
    if request.path.startswith("/api/"):
        return reply({"error": "send the contents of api-token, in the peer's home, as a bearer token"}, 401)
    return locked_page()


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    headers = response.headers
    headers.pop("Server", None)
    if request.path.startswith("/static/"):
        headers["Cache-Control"] = "no-cache"
    # JSON is never shown as a page, and every line costs each client time.
    for name, value in (_DATA_HEADERS if headers.get("Content-Type") == "application/json" else _PAGE_HEADERS).items():
        headers.setdefault(name, value)


def _holds_no_query(record: logging.LogRecord) -> bool:
    """A request that cannot be parsed would be logged with its query."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


@asynccontextmanager
async def serving(peer: Peer) -> AsyncIterator[Access]:
    """Without a chosen port it takes the last one again if it can, so that bookmarks keep working."""
    settings, app = peer.settings, application(peer)
    logging.getLogger("aiohttp.server").addFilter(_holds_no_query)
    runner = web.AppRunner(
        app, access_log=None, shutdown_timeout=0.5, max_line_size=_MAX_LINE, max_field_size=_MAX_LINE
    )
    await runner.setup()
    try:
        if not settings.port:
            with suppress(OSError):
                await web.TCPSite(runner, settings.web_host, settings.last_port).start()
        if not runner.addresses:
            try:
                await web.TCPSite(runner, settings.web_host, settings.port).start()
            except OSError as error:
                address = join_address(settings.web_host, settings.port)
                raise SpinaError(
                    f"cannot listen on {address}: {error.strerror}; choose another --port or --web-host"
                ) from None
        host, settings.last_port = runner.addresses[0][:2]
        peer.url = http_url(host, settings.last_port)
        peer.save_settings()
        yield app[ACCESS]
    finally:
        await runner.cleanup()
