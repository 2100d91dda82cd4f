"""The app's pages and files. A page holds no data: its script asks the API."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.web_fileresponse import CONTENT_TYPES

from peer.extension import BROWSER_FILES

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent
_PAGES = {
    "/": "search",
    "/read/{id}": "search",
    **{f"/{name}": name for name in ("folders", "network", "bookmarks", "trails", "data", "welcome")},
}


def add_pages(app: web.Application) -> None:
    # The Windows registry may call scripts plain text, which a browser would refuse to run.
    CONTENT_TYPES.add_type("text/javascript", ".js")
    for path in _PAGES:
        app.router.add_get(path, _page)
    app.router.add_get("/opensearch.xml", _opensearch)
    app.router.add_get("/static/monitor.js", _monitor)
    app.router.add_static("/static", _HERE / "static")


def is_page(request: web.Request) -> bool:
    return request.match_info.handler is _page


def locked_page() -> web.Response:
    return web.Response(text=_rendered("locked.html"), content_type="text/html", status=401)


async def _page(request: web.Request) -> web.Response:
    assert request.match_info.route.resource
    name = _PAGES[request.match_info.route.resource.canonical]
    return web.Response(text=_rendered(f"{name}.html", page=name), content_type="text/html")


async def _opensearch(request: web.Request) -> web.Response:
    text = _rendered("opensearch.xml", origin=f"http://{request.host}")
    return web.Response(text=text, content_type="application/opensearchdescription+xml")


async def _monitor(_: web.Request) -> web.FileResponse:
    return web.FileResponse(BROWSER_FILES / "monitor.js")


def _rendered(name: str, **values: str) -> str:
    return _templates().get_template(name).render(values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    loader = jinja2.FileSystemLoader(_HERE / "templates")
    return jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
