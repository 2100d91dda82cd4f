"""Reads any document by its id: from this peer's own shelves, or through the ultra-peer."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from peer.library import Library, done
from peer.network.uplink import Uplink
from protocol.documents import Chunk, ReadRaw, ReadText, Text
from protocol.errors import NotFound, Unreachable
from protocol.search import Describe, Description, Query, owner_of

_SECONDS = 35.0


@dataclass
class Reader:
    """With no `uplink`, only the library's own documents are in reach."""

    library: Library
    uplink: Uplink | None

    async def describe(self, id: str, query: Query) -> Description:
        describe = Describe([id], query, 3.0)
        if not (uplink := self._way_to(id)):
            found = await done(self.library.describe(describe))
        elif not (found := await uplink.link.request(describe, describe.seconds)):
            await uplink.link.request(ReadText(id, 0, 1), 2.0)  # It fails, and says if the owner is offline.
        if not found:
            raise NotFound("there is no such document")
        return found[0]

    async def text(self, read: ReadText) -> Text:
        uplink = self._way_to(read.id)
        return await (uplink.link.request(read, _SECONDS) if uplink else self.library.read_text(read))

    async def chunks(self, id: str) -> AsyncIterator[Chunk]:
        """Each piece is asked for when the one before has been taken."""
        uplink, offset, stamp = self._way_to(id), 0, ""
        while True:
            read = ReadRaw(id, offset)
            chunk = await (uplink.link.request(read, _SECONDS) if uplink else self.library.read_raw(read))
            if stamp not in ("", chunk.stamp) or (not chunk.data and offset < chunk.size):
                raise Unreachable("the file changed while it was being read; try again")
            offset, stamp = offset + len(chunk.data), chunk.stamp
            yield chunk
            if offset >= chunk.size:
                return

    def _way_to(self, id: str) -> Uplink | None:
        if len(id) > 200:
            raise NotFound("there is no such document")
        return None if owner_of(id) == self.library.owner else self.uplink
