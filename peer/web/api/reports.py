"""Feedback in parts. Several tabs may each hold a part of one report, and may send it twice or out of order."""

import asyncio
from contextlib import suppress

import msgspec
from aiohttp import web

from peer.behaviour.feedback import Feedback
from peer.daemon import Peer
from peer.web.exchange import body, peer_of, reply
from protocol.behaviour import FEATURES
from protocol.errors import SpinaError
from protocol.search import Description, Query
from storage.visits import Reading, Report

routes = web.RouteTableDef()
_TASKS = 20
_merging = asyncio.Lock()


def joined(part: Feedback, earlier: Report | None) -> Feedback:
    """Every measure only grows, so the greater is the later."""
    if not earlier:
        return part
    visits: dict[str, Reading] = {}
    for visit in (*earlier.visits, *part.visits):
        forms = visit, visits.get(visit.id, visit)
        measured = {name: [value for form in forms if (value := getattr(form, name)) is not None] for name in FEATURES}
        visits[visit.id] = Reading(id=visit.id, **{name: max(values) for name, values in measured.items() if values})
    shown = max(part.shown, earlier.shown, key=len)
    return msgspec.structs.replace(part, shown=shown, visits=list(visits.values()))


async def record_part(peer: Peer, part: Feedback) -> bool:
    described = await _describe_unsearched(peer, part)
    async with _merging:
        feedback = joined(part, peer.behaviour.visits.report(part.report_id or ""))
        searched = peer.searcher.searched(feedback.query, [*feedback.shown, *(visit.id for visit in feedback.visits)])
        searched = searched._replace(descriptions={**described, **searched.descriptions})
        contributing = peer.settings.contribute and peer.credentials.enrolled
        return await peer.behaviour.record(feedback, searched, contributing=contributing)


async def _describe_unsearched(peer: Peer, part: Feedback) -> dict[str, Description]:
    """A document that was opened from a link or a bookmark is in no recent search, but its visit needs a title."""
    earlier, ids = peer.behaviour.visits.report(part.report_id or ""), [visit.id for visit in part.visits]
    known = {*peer.searcher.recent.descriptions(ids), *(visit.id for visit in (earlier.visits if earlier else ()))}
    described = {}
    with suppress(SpinaError):
        for id in set(ids) - known:
            described[id] = await peer.reader.describe(id, Query())
    return described


@routes.post("/api/reports")
async def add(request: web.Request) -> web.Response:
    return reply({"recorded": await record_part(peer_of(request), await body(request, Feedback))})


@routes.get("/api/reports/{report}/{document}")
async def resume(request: web.Request) -> web.Response:
    """Where the measures of a visit start: from the earlier visit in this report, if there was one.

    With `same`, the reader has only changed the view, which is no return.
    """
    behaviour, id = peer_of(request).behaviour, request.match_info["document"]
    report = behaviour.visits.report(request.match_info["report"])
    for visit in report.visits if report else ():
        if visit.id == id:
            measures = {name: value for name in FEATURES if (value := getattr(visit, name)) is not None}
            return reply(measures | {"returns": (visit.returns or 0) + ("same" not in request.query)})
    return reply({"returns": int(any(click.visit.id == id for click in behaviour.history.latest()))})


@routes.get("/api/tasks")
async def tasks(request: web.Request) -> web.Response:
    """The tasks that the user has named, the latest first."""
    named = dict.fromkeys(click.report.task for click in peer_of(request).behaviour.history.latest())
    return reply({"tasks": [task for task in named if task][:_TASKS]})
