"""The base of every message."""

from functools import cache
from hashlib import blake2b
from typing import Annotated, Any, Generic, TypeVar, get_args

from msgspec import Meta, Struct

Reply = TypeVar("Reply")

Name = Annotated[str, Meta(max_length=200)]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Hash = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Amount = Annotated[float, Meta(ge=0, le=1e15)]


def hash_of(data: bytes, key: bytes = b"") -> int:
    """63 bits, so that it fits both SQLite's integers and numpy's. Stored ids and terms depend on it."""
    return int.from_bytes(blake2b(data, digest_size=8, key=key).digest()) >> 1


class Message(Struct, omit_defaults=True):
    """A map on the wire. Unknown fields are ignored, so a message grows by optional ones."""


class Request(Message, Generic[Reply]):
    """A message that is answered once, with a `Reply`. Its class name is its name on the wire."""


@cache
def reply_type(request: Any) -> Any:
    return get_args(request.__orig_bases__[0])[0]
