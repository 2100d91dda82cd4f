"""Answers the ultra-peer, from the shared shelf and from the mirrors that this peer holds. Nothing else is in reach."""

from collections.abc import Awaitable, Mapping

from peer.library import Library
from peer.mirrors.copy import Copy
from protocol.documents import ReadRaw, ReadText
from protocol.errors import NotFound
from protocol.link import Handlers
from protocol.search import Answer, Ask, Describe, Description, owner_of
from storage.index.shelf import SHARED


class Answering:
    def __init__(self, offered: Library, copies: Mapping[str, Copy]) -> None:
        self._offered = offered
        self._copies = copies

    def handlers(self) -> Handlers:
        return {
            Ask: self._ask,
            Describe: self._describe,
            ReadRaw: lambda read: self._library(owner_of(read.id)).read_raw(read),
            ReadText: lambda read: self._library(owner_of(read.id)).read_text(read),
        }

    def _library(self, owner: str) -> Library:
        if owner in self._copies:
            return self._copies[owner].library
        if owner != self._offered.owner:
            raise NotFound("there is no such document")
        return self._offered

    def _ask(self, ask: Ask) -> Answer | Awaitable[Answer]:
        if not ask.query.scored:
            return Answer()  # Filters alone would list everything that this peer shares.
        return self._library(ask.shelf or self._offered.owner).search(ask, SHARED)

    def _describe(self, describe: Describe) -> list[Description] | Awaitable[list[Description]]:
        """The ultra-peer asks about one owner at a time."""
        return self._library(owner_of(describe.ids[0])).describe(describe) if describe.ids else []
