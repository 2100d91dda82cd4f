"""Frames: four bytes of length, then a msgpack array. Bytes in, frames out; there is no socket here."""

from collections.abc import Callable
from enum import IntEnum
from itertools import count
from typing import Any, NamedTuple, TypeVar

import msgpack
import msgspec

from protocol.errors import BadInput, Violation

MAX_FRAME = 16 * 2**20
_MAX_ITEMS = 100_000
_MAX_CONTAINERS = 2_000_000
"""An empty map is one byte on the wire and 64 in memory."""

Body = TypeVar("Body")
_packer = msgpack.Packer()
"""Shared, as a new one would allocate a quarter of a megabyte for each frame."""


class Kind(IntEnum):
    REQUEST = 0
    REPLY = 1
    FAILURE = 2
    HEARTBEAT = 3


class Frame(NamedTuple):
    """`name` is a request's type or a failure's kind. A reply repeats its request's `number`."""

    kind: int
    number: int = 0
    name: str = ""
    body: Any = None


def encode(frame: Frame) -> bytes:
    data = _packer.pack(msgspec.to_builtins(frame, builtin_types=(bytes,)))
    if len(data) > MAX_FRAME:
        raise BadInput(f"a message of {len(data):,} bytes is over the limit of {MAX_FRAME:,}; ask for less")
    return len(data).to_bytes(4) + data


def validated(body: Any, expected: type[Body]) -> Body:
    try:
        return msgspec.convert(body, expected, builtin_types=(bytes,))
    except msgspec.ValidationError as error:
        raise Violation(f"a malformed message: {str(error)[:300]}") from None


class Decoder:
    def __init__(self, limit: int = MAX_FRAME) -> None:
        self.limit = limit
        self._buffer = bytearray()

    def feed(self, data: bytes | memoryview) -> list[Frame]:
        """The frames that are now whole. An oversized one is refused from its length alone."""
        buffer = self._buffer
        buffer += data
        frames = []
        while len(buffer) >= 4:
            size = int.from_bytes(buffer[:4])
            if size > self.limit:
                raise Violation(f"a frame of {size:,} bytes is over the limit of {self.limit:,}")
            if len(buffer) < 4 + size:
                break
            frames.append(_decode(buffer[4 : 4 + size]))
            del buffer[: 4 + size]
        return frames


def _decode(data: bytearray) -> Frame:
    items = min(len(data), _MAX_ITEMS)
    hook = _counting() if len(data) > _MAX_CONTAINERS else None
    try:
        fields = msgpack.unpackb(
            data,
            max_array_len=items,
            max_map_len=items,
            max_ext_len=0,
            strict_map_key=False,
            list_hook=hook,
            object_hook=hook,
        )
    except (ValueError, TypeError) as error:
        raise Violation(f"a frame that is not msgpack: {type(error).__name__}") from None
    return validated(fields, Frame)


def _counting() -> Callable[[Any], Any]:
    seen = count(1)

    def counted(container: Any) -> Any:
        if next(seen) > _MAX_CONTAINERS:
            raise Violation(f"a frame of over {_MAX_CONTAINERS:,} lists and maps")
        return container

    return counted
