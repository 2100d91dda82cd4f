import msgspec
from aiohttp import web

from geometry.summary import combine
from peer.network.groups import best_fitting
from peer.web.exchange import body, peer_of, reply
from protocol.errors import NotFound
from protocol.invitations import Invitation
from protocol.membership import ListGroups, ListMembers

routes = web.RouteTableDef()


class Joining(msgspec.Struct):
    invitation: str


class Moving(msgspec.Struct):
    group: str


@routes.post("/api/network/join")
async def join(request: web.Request) -> web.Response:
    peer = peer_of(request)
    await peer.join(Invitation.parse((await body(request, Joining)).invitation))
    return reply({"enrolled": True})


@routes.get("/api/members")
async def members(request: web.Request) -> web.Response:
    found = await peer_of(request).uplink.link.request(ListMembers())
    return reply({"members": [msgspec.structs.asdict(member) for member in found]})


@routes.get("/api/groups")
async def groups(request: web.Request) -> web.Response:
    peer = peer_of(request)
    profiles, shelves = await peer.uplink.link.request(ListGroups(), 30), list(peer.index.shelves.values())
    fits = await peer.index.read_aside(lambda: best_fitting(combine([shelf.summary() for shelf in shelves]), profiles))
    mine = peer.credentials.notice.group
    rows = [{"name": g.name, "documents": g.documents, "fit": fit, "mine": g.id == mine} for g, fit in fits]
    return reply({"groups": rows})


@routes.post("/api/groups/move")
async def move(request: web.Request) -> web.Response:
    peer, name = peer_of(request), (await body(request, Moving)).group
    for group in await peer.uplink.link.request(ListGroups(), 30):
        if name.casefold() in (group.id, group.name.casefold()):
            peer.move_to(group)
            return reply({"group": group.name})
    raise NotFound(f"no group that is online is called {name!r}; `spina groups` lists them")
