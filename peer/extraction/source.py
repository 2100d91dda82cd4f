"""The bytes that a reader is given: a file, or something inside one."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import IO, NamedTuple

from peer.extraction import limits
from peer.extraction.decoding import decode
from peer.extraction.result import Unreadable

_UNPACK = "If you trust it, unpack it into an indexed folder."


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
                _UNPACK,
            )
        if members > self.members:
            raise Unreadable("too large", f"it holds more than {limits.MEMBERS:,} files")
        self.bytes -= size
        self.members -= members


@dataclass(slots=True)
class Source:
    """`head` and `kind` are filled in before a reader sees it. `charset` is what a mail says of its attachment."""

    name: str
    stream: IO[bytes]
    size: int
    allowance: Allowance
    depth: int = 0
    charset: str | None = None
    head: bytes = b""
    kind: str = ""

    def read(self, limit: int = limits.DOCUMENT) -> bytes:
        if self.size == len(self.head):
            return self.head
        check_size(self.size, limit)
        self.stream.seek(0)
        return self.stream.read(self.size)

    def text(self, limit: int = limits.DOCUMENT) -> str:
        return decode(self.read(limit), self.charset)

    def seekable(self) -> IO[bytes]:
        """For readers that jump about, which is slow in a stream that is being unpacked."""
        return BytesIO(self.read()) if self.depth else self.stream

    def inner(self, name: str, stream: IO[bytes], size: int, charset: str | None = None) -> "Source":
        if self.depth >= limits.NESTING:
            raise Unreadable("too large", f"it is nested more than {limits.NESTING} deep", _UNPACK)
        return Source(name, stream, size, self.allowance, self.depth + 1, charset)


class Member(NamedTuple):
    """A document inside an archive or a mailbox. `open` works only until the next member is asked for."""

    key: str
    open: Callable[[], Source]
    date: int | None = None


def check_size(size: int, limit: int = limits.DOCUMENT) -> None:
    if size > limit:
        raise Unreadable("too large", f"it is over the limit of {limit // limits.MB} MB")
