"""Reports of reading, and sending the contributions that are made from them."""

from aiohttp import web

from peer.behaviour.feedback import Feedback
from peer.web.exchange import body, peer_of, reply

routes = web.RouteTableDef()


@routes.post("/api/feedback")
async def record(request: web.Request) -> web.Response:
    peer, feedback = peer_of(request), await body(request, Feedback)
    searched = peer.searcher.searched(feedback.query, [*feedback.shown, *(visit.id for visit in feedback.visits)])
    contributing = peer.settings.contribute and peer.credentials.enrolled
    return reply({"recorded": await peer.behaviour.record(feedback, searched, contributing=contributing)})


@routes.post("/api/contribute")
async def contribute(request: web.Request) -> web.Response:
    """`waiting` counts the votes that only a former ultra-peer can say it has or has not counted."""
    peer = peer_of(request)
    sent = await peer.contribute()
    return reply({"sent": sent, "waiting": sum(len(batch.votes) for batch in peer.behaviour.visits.outbox())})
