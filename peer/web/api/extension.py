"""What the browser extension may do, under /api/extension/, and the user's own view of the pages that it added."""

import asyncio
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct, structs

from peer.behaviour.feedback import Feedback
from peer.web.access import ACCESS
from peer.web.api.reports import record_part
from peer.web.exchange import body, peer_of, reply
from protocol.message import Name
from storage.visits import Reading

routes = web.RouteTableDef()
_adding = asyncio.Lock()


class PageVisit(Struct):
    """`text` comes only when it has changed. The id in `reading` is not used."""

    report_id: Name
    url: Annotated[str, Meta(pattern=r"^https?://\S+$", max_length=2000)]
    reading: Reading
    title: Annotated[str, Meta(max_length=500)] = ""
    text: Annotated[str, Meta(max_length=1_000_000)] | None = None


class Erasure(Struct, forbid_unknown_fields=True):
    url: Annotated[str, Meta(min_length=1)]


@routes.get("/api/extension/proof")
async def proof(request: web.Request) -> web.Response:
    return reply({"proof": request.app[ACCESS].proof(request.query.get("challenge", ""), peer_of(request).url)})


@routes.post("/api/extension/visits")
async def add_visit(request: web.Request) -> web.Response:
    """The answer is the same whether or not the page was known, so the extension's token learns nothing."""
    peer, visit = peer_of(request), await body(request, PageVisit)
    if peer.behaviour.paused:
        return reply({"paused": True})
    async with _adding:
        if visit.text is not None:
            await peer.pages.add(visit.url, visit.title, visit.text)
    if id := peer.pages.id_of(visit.url):
        report_id = f"page-{visit.report_id}"
        reading = structs.replace(visit.reading, id=id)
        reading.returns = any(c.visit.id == id and c.report.id != report_id for c in peer.behaviour.history.latest())
        await record_part(peer, Feedback(report_id=report_id, visits=[reading]))
    return reply({"paused": False})


@routes.get("/api/pages")
async def listing(request: web.Request) -> web.Response:
    return reply({"pages": list(map(structs.asdict, await peer_of(request).pages.listed()))})


@routes.post("/api/pages/erase")
async def erase(request: web.Request) -> web.Response:
    """The visits to a page go with it, since they hold its title."""
    peer, what = peer_of(request), await body(request, Erasure)
    id = peer.pages.id_of(what.url)
    for report in {click.report.id for click in peer.behaviour.history.latest() if click.visit.id == id}:
        await peer.behaviour.erase(report_id=report)
    if id:
        await peer.behaviour.visits.unbookmark(id)
    erased = await peer.pages.erase(url=what.url)
    peer.searcher.recent.clear()
    if peer.meaning:
        await peer.meaning.purge()
    return reply({"erased": erased})
