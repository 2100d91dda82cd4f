"""Sends a document's original. It is untrusted, so a browser may save it but never run it."""

import mimetypes
import re
from urllib.parse import quote

from aiohttp import web

from peer.search.reading import Reader
from protocol.errors import SpinaError
from protocol.search import Query


async def download(request: web.Request, reader: Reader, id: str) -> web.StreamResponse:
    description = await reader.describe(id, Query())
    name = re.sub(r"[\x00-\x1f\x7f\\]", "_", description.name.rpartition("/")[2]) or "document"
    if description.type in ("record", "eml") and not name.lower().endswith(".eml"):
        name += ".txt" if description.type == "record" else ".eml"
    fallback = re.sub(r"[^A-Za-z0-9 ._()+,-]", "_", name)
    response = web.StreamResponse(
        headers={
            "Content-Type": mimetypes.guess_type(fallback)[0] or "application/octet-stream",
            "Content-Disposition": f"attachment; filename=\"{fallback}\"; filename*=UTF-8''{quote(name, safe='')}",
            "Content-Security-Policy": "sandbox; default-src 'none'",
        }
    )
    if description.type == "record":
        response.charset = "utf-8"
    try:
        async for chunk in reader.chunks(id):
            if not response.prepared:
                response.content_length = chunk.size
                await response.prepare(request)
            if request.method == "HEAD":
                break
            await response.write(chunk.data)
    except (SpinaError, ConnectionError):
        if not response.prepared:
            raise
        response.force_close()  # Short of its announced length, so no client takes it for the whole file.
    return response
