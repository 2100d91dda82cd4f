"""The OpenAPI description of this API. Shapes come from the routes' own Structs, or else are stated here."""

import re
from functools import cache, partial
from importlib.metadata import version
from typing import Any, Literal, NamedTuple

import msgspec
from aiohttp import web
from msgspec import Struct

from peer.behaviour.feedback import Feedback
from peer.folders import Exposure
from peer.search.request import SearchReply, SearchRequest
from peer.web.api.documents import TextWanted
from peer.web.api.folders import Change, Place
from peer.web.exchange import peer_of, reply
from protocol.documents import Text
from protocol.search import Description

routes = web.RouteTableDef()


class Words(Struct):
    q: str = ""


class Completions(Struct):
    completions: list[str]


class Recorded(Struct):
    """False while the history is paused."""

    recorded: bool


class Contributed(Struct):
    sent: int
    waiting: int


class FolderStatus(Struct):
    path: str
    shared: bool
    mirror: bool
    address: str
    published: str
    available: bool
    held: list[str]
    held_total: int
    problems: list[str]


class Folders(Struct):
    folders: list[FolderStatus]


class Exposed(Struct):
    """Null for a private folder."""

    exposes: Exposure | None


class Status(Struct):
    """`ready` says that scanning is done and the network has this peer's summary. Other fields are not promised."""

    role: Literal["peer", "standby", "ultrapeer"]
    ready: bool
    url: str
    name: str
    documents: int
    shared_documents: int
    connected: bool
    problems: list[str]


class Failure(Struct):
    """One line that names the cause and the mend."""

    error: str


class Promise(NamedTuple):
    name: str
    summary: str
    reply: type
    query: type[Struct] | None = None
    body: type[Struct] | None = None


PROMISED = {
    "GET /api/search": Promise("search", "Search; this records nothing", SearchReply, SearchRequest),
    "GET /api/complete": Promise("complete", "Finish a query's last word, from this peer's index", Completions, Words),
    "GET /api/documents/{id}": Promise("document", "A document's details, with a snippet for q", Description, Words),
    "GET /api/documents/{id}/text": Promise("text", "Passages of its text, with q's matches marked", Text, TextWanted),
    "GET /api/documents/{id}/raw": Promise("raw", "The file as its owner has it", bytes),
    "POST /api/feedback": Promise("feedback", "Report what was shown and read", Recorded, body=Feedback),
    "POST /api/contribute": Promise("contribute", "Send pending contributions, and wait for the receipt", Contributed),
    "GET /api/status": Promise("status", "How the peer is doing", Status),
    "GET /api/folders": Promise("folders", "The indexed folders", Folders),
    "POST /api/folders": Promise("putFolder", "Add, share or unshare a folder", Exposed, body=Change),
    "POST /api/folders/remove": Promise(
        "removeFolder", "Stop indexing a folder, and erase its text", Folders, body=Place
    ),
    "POST /api/folders/rescan": Promise("rescan", "Look for changes, and answer when they are indexed", Folders),
    "GET /api/openapi.json": Promise("openapi", "This description", dict),
}

APP_ONLY = {
    "GET /api/bookmarks": "List the bookmarks",
    "POST /api/bookmarks": "Add a bookmark",
    "POST /api/bookmarks/remove": "Remove a bookmark",
    "GET /api/browse": "List a folder of this computer",
    "POST /api/documents/{id}/open": "Open one's own file on the desktop",
    "GET /api/documents/{id}/pages": "The sizes of a PDF's pages",
    "GET /api/documents/{id}/pages/{index}": "A PDF's page as a picture",
    "GET /api/documents/{id}/place": "Where one's own file is",
    "GET /api/extension/proof": "Show the browser extension that this is its peer",
    "POST /api/extension/visits": "Record a visit to a web page",
    "POST /api/folders/add": "Add a folder as private, unless it is shared already",
    "POST /api/folders/confirm": "Share files that were held back",
    "GET /api/groups": "The network's groups, by fit",
    "POST /api/groups/move": "Move to another group",
    "GET /api/history": "One's own searches and visits",
    "POST /api/history/erase": "Erase history",
    "GET /api/history/export": "The history as UBI records",
    "POST /api/history/import": "Add UBI records to the history",
    "GET /api/history/model": "The model of one's own reading",
    "GET /api/history/pending": "What would be contributed next",
    "POST /api/history/settings": "Pause the history, or say how long it is kept",
    "GET /api/map": "The search map's figures",
    "GET /api/map/distance": "The distance that the map has learnt",
    "POST /api/map/distance": "Rank with that distance",
    "DELETE /api/map/distance": "Stop ranking with it",
    "GET /api/map/next": "Where a search might go next",
    "GET /api/members": "The network's members",
    "POST /api/network/join": "Redeem an invitation",
    "GET /api/pages": "The web pages that the extension has kept",
    "POST /api/pages/erase": "Erase a kept web page",
    "GET /api/portal": "The portal's collections",
    "POST /api/portal": "Publish or withdraw a collection",
    "POST /api/reports": "Add to a report of reading",
    "GET /api/reports/{report}/{document}": "Where the measures of a visit resume",
    "GET /api/settings": "The user's choices",
    "POST /api/settings": "Change them",
    "GET /api/skipped": "The files that were not read in full",
    "GET /api/tasks": "The tasks that the user has named",
    "POST /api/ticket": "Links that let a browser in",
    "POST /api/ticket/path": "A ticket for one path",
}
"""What the app and the command line use. These may change with any version."""

_FAILURES = {
    "400": "The request makes no sense",
    "401": "The token is missing or wrong",
    "403": "The request came by another host name, or from another site",
    "404": "There is no such thing",
    "409": "It was understood, and refused",
    "429": "Too many requests at once",
    "503": "Another node, or a drive, is out of reach",
}
_schemas = partial(msgspec.json.schema_components, ref_template="#/components/schemas/{name}")


@routes.get("/api/openapi.json")
async def openapi(request: web.Request) -> web.Response:
    return reply(description() | {"servers": [{"url": peer_of(request).url}]})


@cache
def description() -> dict[str, Any]:
    _, schemas = _schemas([Failure, *(each.reply for each in PROMISED.values())])
    del schemas["Description"]["properties"]["digest"]
    for schema in schemas.values():  # A reply has all of its fields, even those that have defaults.
        schema["required"] = list(schema["properties"])
    schemas |= _schemas([each.body for each in PROMISED.values() if each.body])[1]

    paths: dict[str, dict[str, Any]] = {}
    for route, about in (PROMISED | APP_ONLY).items():
        method, path = route.split()
        names = re.findall(r"{(\w+)}", path)
        in_path = [{"name": name, "in": "path", "required": True, "schema": {"type": "string"}} for name in names]
        paths.setdefault(path, {"parameters": in_path})[method.lower()] = _operation(about)
    token = {"type": "http", "scheme": "bearer", "description": "The contents of api-token, in the peer's home."}
    failures = {status: _json(Failure) | {"description": cause} for status, cause in _FAILURES.items()}
    return {
        "openapi": "3.1.0",
        "info": {"title": "SPINA peer", "version": version("spina")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": schemas, "responses": failures, "securitySchemes": {"token": token}},
    }


def _operation(about: Promise | str) -> dict[str, Any]:
    if isinstance(about, str):
        return {"summary": about, "tags": ["not promised"], "responses": {"default": {"description": "It may change"}}}
    success = {"content": {"*/*": {}}} if about.reply is bytes else _json(about.reply)
    responses = {status: {"$ref": f"#/components/responses/{status}"} for status in _FAILURES}
    operation: dict[str, Any] = {"operationId": about.name, "summary": about.summary, "tags": ["promised"]}
    if about.query:
        fields = msgspec.json.schema(about.query)["$defs"][about.query.__name__]["properties"]
        operation["parameters"] = [{"name": name, "in": "query", "schema": field} for name, field in fields.items()]
    if about.body:
        operation["requestBody"] = _json(about.body) | {"required": True}
    return operation | {"responses": {"200": success | {"description": "Done"}, **responses}}


def _json(kind: type) -> dict[str, Any]:
    (schema,), _ = _schemas([kind])
    return {"content": {"application/json": {"schema": schema}}}
