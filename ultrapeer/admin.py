"""An ultra-peer's HTTP port: a health check and metrics for all who can reach it, and the rest by token."""

import hmac
from collections.abc import Callable
from typing import Any

import msgspec
import psutil
from aiohttp import web
from aiohttp.typedefs import Handler

from protocol.addresses import http_url, split_address
from protocol.errors import BadInput, Refused, SpinaError
from ultrapeer.leader import Leader
from ultrapeer.records import Records

_ONE_WAY = "the group {} has not connected back; if that lasts, check this server's --advertise and its firewall"
_REVOKED = "this ultra-peer has been revoked; stop it once its peers have heard, and start another on a new --home"


class _Order(msgspec.Struct):
    who: str
    name: str = ""
    dry_run: bool = False


class Admin:
    """`leader` gives None while this node is a standby that follows."""

    def __init__(self, records: Records, leader: Callable[[], Leader | None]) -> None:
        self._records = records
        self._leader = leader
        self._token = records.home.secret("api-token")
        app = web.Application(middlewares=[self._guard])
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get("/api/status", self._status)
        app.router.add_get("/api/members", self._members)
        app.router.add_post("/api/members/revoke", self._revoke)
        app.router.add_post("/api/members/rename", self._rename)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)

    async def open(self, address: str) -> str:
        host, port = split_address(address)
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host or "0.0.0.0", port).start()
        except OSError as error:
            raise SpinaError(f"cannot listen on {address}: {error.strerror}; choose another --metrics") from None
        return http_url(*self._runner.addresses[0][:2])

    async def close(self) -> None:
        await self._runner.cleanup()

    def status(self) -> dict[str, Any]:
        records, roster = self._records, self._records.roster
        if not (leader := self._leader()):
            return {"term": records.term}
        view, me = leader.directory.view, roster.members.get(records.credentials.id)
        notice = records.notice(records.credentials.notice.group, frozenset(leader.sessions["standby"]))
        heard = {group for group, session in leader.sessions["neighbour"].items() if session.holders}
        problems = [
            _ONE_WAY.format(roster.name_of(group)) for group in leader.neighbours.connected if group not in heard
        ]
        problems += [_REVOKED] * records.revoked
        return {
            "role": "ultrapeer",
            "ready": leader.neighbours.ready and not problems,
            "problems": [*problems, *leader.neighbours.problems.values()],
            "name": roster.name_of(records.credentials.id),
            "addresses": me.addresses if me else [],
            "peers": len(leader.sessions["peer"]),
            "members": sum(1 for _ in roster.current()),
            "network_documents": view.holdings.documents,
            "offline": view.offline,
            "neighbours": sorted(map(roster.name_of, leader.neighbours.connected)),
            "succession": [roster.name_of(member) for member in notice.succession],
            "term": records.term,
            "languages": roster.policy.languages,
            "min_contributors": roster.policy.min_contributors,
            "pooling": roster.policy.pooling,
            "tasks": roster.policy.tasks,
            "share_changed": records.features.share_changed,
        }

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        offered = request.headers.get("Authorization", "").encode(errors="replace")
        if request.path.startswith("/api/") and not hmac.compare_digest(offered, f"Bearer {self._token}".encode()):
            return _json({"error": "send the contents of api-token as a bearer token"}, 401)
        try:
            return await handler(request)
        except SpinaError as error:
            return _json({"error": str(error)}, 400)

    def _leading(self) -> Leader:
        if not (leader := self._leader()):
            raise Refused("this standby is not the ultra-peer now; run that on the ultra-peer")
        return leader

    async def _health(self, _: web.Request) -> web.Response:
        return _json({"leading": bool(self._leader())})

    async def _metrics(self, _: web.Request) -> web.Response:
        leader = self._leading()
        links = [session.link for session in leader.everyone()]
        readings = {
            "peers": len(leader.sessions["peer"]),
            "standbys": len(leader.sessions["standby"]),
            "neighbours": len(leader.neighbours.connected),
            "offline_sharers": len(leader.directory.view.offline),
            "documents": leader.directory.view.holdings.documents,
            "term": self._records.term,
            "resident_bytes": psutil.Process().memory_info().rss,
            "open_links_received_bytes": sum(link.bytes_received for link in links),
            "open_links_sent_bytes": sum(link.bytes_sent for link in links),
        }
        return web.Response(text=leader.metrics.exposition(readings))

    async def _status(self, _: web.Request) -> web.Response:
        return _json(self.status())

    async def _members(self, _: web.Request) -> web.Response:
        return _json({"members": [msgspec.structs.asdict(member) for member in self._leading().presences()]})

    async def _revoke(self, request: web.Request) -> web.Response:
        leader, order = self._leading(), await _order_in(request)
        members = self._records.roster.find(order.who)
        documents, ids = sum(member.documents for member in members), {member.id for member in members}
        dependants = sum(member.group in ids and member.id not in ids for member in self._records.roster.current())
        if not order.dry_run:
            await leader.admission.revoke(members)
            await leader.spread()
        return _json({"names": [m.name for m in members], "documents": documents, "dependants": dependants})

    async def _rename(self, request: web.Request) -> web.Response:
        leader, order, roster = self._leading(), await _order_in(request), self._records.roster
        name, members = order.name.strip(), roster.find(order.who)
        if len(members) > 1:
            raise BadInput(f"that is a person with {len(members)} devices; name one of them")
        if not (name and name.isprintable() and name == roster.unused_name(name, members[0].id)):
            raise BadInput("choose a name of up to 60 printable characters that no other member has")
        await roster.update(members[0].id, name=name)
        await leader.spread()
        return _json({"name": name})


async def _order_in(request: web.Request) -> _Order:
    try:
        return msgspec.json.decode(await request.read(), type=_Order)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise BadInput(f"the request's JSON is wrong: {error}") from None


def _json(value: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), status=status, content_type="application/json")
