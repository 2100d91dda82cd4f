"""The user's own data: what was recorded, what is made of it, what would be sent, and bookmarks."""

import asyncio
import math
import time
from typing import Annotated

from aiohttp import web
from msgspec import Meta, Struct

from peer.behaviour import my_data, ubi
from peer.web.exchange import body, parameters, peer_of, reply
from protocol.errors import BadInput, NotFound
from protocol.message import Count, Name
from storage.visits import Bookmark

routes = web.RouteTableDef()


class Slice(Struct):
    limit: Annotated[int, Meta(ge=0, le=10_000)] = 50
    offset: Count = 0


class Keeping(Struct, forbid_unknown_fields=True):
    paused: bool | None = None
    retention_days: Annotated[int, Meta(ge=1, le=36_500)] | None = None


class Erasure(Struct, forbid_unknown_fields=True):
    everything: bool = False
    report_id: Name | None = None
    before: Annotated[float, Meta(ge=0)] | None = None


class Import(Struct):
    records: str


class Mark(Struct):
    id: Annotated[str, Meta(min_length=1, max_length=200)]
    title: str = ""


@routes.get("/api/history")
async def listing(request: web.Request) -> web.Response:
    peer, part = peer_of(request), parameters(request, Slice)
    behaviour = peer.behaviour
    reports = behaviour.visits.latest(part.limit, part.offset)
    return reply(
        {
            "paused": behaviour.paused,
            "retention_days": behaviour.retention_days,
            "contributing": peer.settings.contribute,
            "total": behaviour.visits.count(),
            "reports": [my_data.report_json(report, behaviour.history.model) for report in reports],
        }
    )


@routes.get("/api/history/model")
async def model(request: web.Request) -> web.Response:
    return reply(my_data.model_json(peer_of(request).behaviour.history.model))


@routes.get("/api/history/pending")
async def pending(request: web.Request) -> web.Response:
    peer = peer_of(request)
    return reply({"contributing": peer.settings.contribute, "votes": my_data.pending_json(peer.behaviour, peer.policy)})


@routes.post("/api/history/settings")
async def keep(request: web.Request) -> web.Response:
    behaviour, keeping = peer_of(request).behaviour, await body(request, Keeping)
    await behaviour.keep(paused=keeping.paused, retention_days=keeping.retention_days)
    await peer_of(request).pages.erase(behaviour.oldest_kept)
    return reply({"paused": behaviour.paused, "retention_days": behaviour.retention_days})


@routes.post("/api/history/erase")
async def erase(request: web.Request) -> web.Response:
    peer, what = peer_of(request), await body(request, Erasure)
    if what.everything + (what.report_id is not None) + (what.before is not None) != 1:
        raise BadInput("say what to erase: exactly one of everything, report_id and before")
    erased = await peer.behaviour.erase(math.inf if what.before is None else what.before, what.report_id)
    if what.report_id is not None and not erased:
        raise NotFound("there is no such report; `spina history` lists their ids")
    if what.everything:
        await peer.behaviour.visits.unbookmark(None)
    if what.report_id is None:
        await peer.pages.erase(math.inf if what.before is None else what.before)
    peer.searcher.recent.clear()
    return reply({"erased": erased, "note": my_data.ERASE_NOTE})


@routes.get("/api/history/export")
async def export(request: web.Request) -> web.Response:
    visits = peer_of(request).behaviour.visits
    records = await asyncio.to_thread(lambda: b"".join(ubi.export(visits.reports())))
    headers = {"Content-Disposition": 'attachment; filename="spina-history.jsonl"'}
    return web.Response(body=records, content_type="application/x-ndjson", headers=headers)


@routes.post("/api/history/import")
async def adopt(request: web.Request) -> web.Response:
    peer, given = peer_of(request), await body(request, Import)
    reports = await asyncio.to_thread(ubi.read, given.records, peer.languages, time.time())
    expired = sum(report.time < peer.behaviour.oldest_kept for report in reports)
    imported = await peer.behaviour.adopt(reports)
    return reply({"imported": imported, "expired": expired, "known": len(reports) - imported - expired})


@routes.get("/api/bookmarks")
async def bookmarks(request: web.Request) -> web.Response:
    return reply({"bookmarks": peer_of(request).behaviour.visits.bookmarks()})


@routes.post("/api/bookmarks")
async def bookmark(request: web.Request) -> web.StreamResponse:
    peer, mark = peer_of(request), await body(request, Mark)
    seen = peer.searcher.recent.descriptions([mark.id]).get(mark.id)
    title = mark.title or (seen.title or seen.name if seen else "")
    await peer.behaviour.visits.bookmark(Bookmark(mark.id, title[:500], time.time()))
    return await bookmarks(request)


@routes.post("/api/bookmarks/remove")
async def unbookmark(request: web.Request) -> web.StreamResponse:
    await peer_of(request).behaviour.visits.unbookmark((await body(request, Mark)).id)
    return await bookmarks(request)
