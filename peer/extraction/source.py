"""The bytes that a reader is given: a file, or something inside one."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import IO, NamedTuple

from peer.extraction import limits
from peer.extraction.result import Unreadable


class Allowance:
    """What a file may still unpack to. Everything nested in it draws on the same allowance."""

    def __init__(self, file_size: int) -> None:
        self.bytes = max(limits.FREE_EXPANSION, limits.EXPANSION * file_size)
        self.members = limits.MEMBERS

    def spend(self, size: int, members: int = 0) -> None:
        if size > self.bytes:
            raise Unreadable(
                "too large",
                f"it unpacks to more than {limits.EXPANSION} times its size",
                "If you trust it, unpack it into an indexed folder.",
            )
        if members > self.members:
            raise Unreadable("too large", f"it holds more than {limits.MEMBERS:,} files")
        self.bytes -= size
        self.members -= members


@dataclass(slots=True)
class Source:
    name: str
    stream: IO[bytes]
    size: int
    allowance: Allowance
    depth: int = 0
    kind: str = ""
    charset: str | None = None

    def read(self, limit: int = limits.DOCUMENT) -> bytes:
        check_size(self.size, limit)
        self.stream.seek(0)
        return self.stream.read(self.size)

    def inner(self, name: str, data: bytes, charset: str | None = None) -> "Source":
        if self.depth >= limits.NESTING:
            raise Unreadable(
                "too large", f"it is nested more than {limits.NESTING} deep", "Unpack it into an indexed folder."
            )
        return Source(name, BytesIO(data), len(data), self.allowance, self.depth + 1, charset=charset)


class Member(NamedTuple):
    """A document inside an archive or a mailbox. `open` works only until the next member is asked for."""

    key: str
    open: Callable[[], Source]
    date: int | None = None


def check_size(size: int, limit: int = limits.DOCUMENT) -> None:
    if size > limit:
        raise Unreadable("too large", f"it is over the limit of {limit // limits.MB} MB")
