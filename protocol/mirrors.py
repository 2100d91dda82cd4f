"""Mirrors: an always-on peer keeps a copy of a shared folder, and answers for it while the owner is away.

The ultra-peer keeps the owner's manifest, so a holder that was offline learns what to drop without the owner.
"""

import struct
from collections.abc import Mapping
from hashlib import blake2b
from typing import Annotated, Literal

from msgspec import Meta

from protocol.documents import Chunk
from protocol.message import Count, Hash, Message, Name, Request

MAX_MIRRORED_FILES = 500_000
_ENTRY = struct.Struct("<qq")

Manifest = Annotated[bytes, Meta(max_length=MAX_MIRRORED_FILES * _ENTRY.size)]
"""For each file, its id and a stamp that changes with its content or name. Both are opaque."""


def manifest_of(stamps: Mapping[int, int]) -> bytes:
    return b"".join(_ENTRY.pack(*entry) for entry in sorted(stamps.items()))


def stamps_in(manifest: bytes) -> dict[int, int]:
    return dict(_ENTRY.iter_unpack(manifest[: len(manifest) - len(manifest) % _ENTRY.size]))


def digest_of(manifest: bytes) -> str:
    return blake2b(manifest, digest_size=12).hexdigest()


class MirrorPlan(Message):
    """Who holds an owner's mirror. It is `whole` if nothing else is shared, and `copied` once it is all there."""

    owner: Name
    holder: Name = ""
    manifest: Manifest = b""
    digest: Name = ""
    size: Count = 0
    whole: bool = False
    copied: bool = False
    changed: Count = 0


class MirrorState(Message):
    copied: bool = False
    holder: Name = ""
    problem: str = ""


class WantMirror(Request[MirrorState]):
    """From an owner. An empty manifest ends the mirror."""

    manifest: Manifest
    size: Count
    whole: bool


class CheckMirror(Request[MirrorState]):
    pass


class OfferMirrors(Request[None]):
    """From a peer that has agreed to hold mirrors, up to this many bytes in all."""

    quota: Count


class KeepMirror(Request[None]):
    """To a holder: make this owner's copy match the manifest."""

    owner: Name
    name: Name
    manifest: Manifest


class KeepOnly(Request[None]):
    """To a holder: erase every mirror but these owners'."""

    owners: list[Name]


class FetchMirrored(Request[Chunk]):
    """From a holder, relayed to the owner: a piece of a file's bytes, or of its extracted text."""

    owner: Name
    file: Hash
    part: Literal["bytes", "text"]
    offset: Count = 0
