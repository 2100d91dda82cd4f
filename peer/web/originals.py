"""The document that is being paged through. It is held in memory only, and briefly."""

import asyncio

from aiohttp import web

from peer.search.reading import Reader
from protocol.errors import Refused
from protocol.search import Query

_MOST_BYTES = 100 * 10**6
_HELD_SECONDS = 90


class HeldOriginal:
    def __init__(self) -> None:
        self._held: tuple[object, bytes] = None, b""
        self._fetching = asyncio.Lock()
        self._expiry: asyncio.TimerHandle | None = None

    async def of(self, reader: Reader, id: str) -> bytes:
        """Its owner is asked each time, so a document that was unshared or changed is never shown from here."""
        description = await reader.describe(id, Query())
        version = id, description.digest, description.size
        async with self._fetching:
            if self._held[0] != version:
                self._held = version, await _fetch(reader, id)
            if self._expiry:
                self._expiry.cancel()
            self._expiry = asyncio.get_running_loop().call_later(_HELD_SECONDS, self._drop)
            return self._held[1]

    def _drop(self) -> None:
        self._held = None, b""


ORIGINAL = web.AppKey("original", HeldOriginal)


async def _fetch(reader: Reader, id: str) -> bytes:
    pieces = []
    async for chunk in reader.chunks(id):
        if chunk.size > _MOST_BYTES:
            raise Refused(f"it is over {_MOST_BYTES // 10**6} MB; download it to see its pages")
        pieces.append(chunk.data)
    return b"".join(pieces)
