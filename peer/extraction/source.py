"""The bytes that a reader is given: a file, or something inside one."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from typing import IO, NamedTuple

from peer.extraction import limits
from peer.extraction.decoding import decode, encoding_of
from peer.extraction.kinds import named_kind
from peer.extraction.result import Unreadable

_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_OFTEN_WIDE = {"txt", "log", "csv", "tsv", "md", "json", "jsonl", "xml", "html", "sql"}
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
        self.require_text()
        return decode(self.read(limit), self.charset)

    def require_text(self) -> None:
        """Looks only at the start. NULs mean UTF-16 or UTF-32, which need a byte-order mark or a fitting name."""
        may_be_text = 0 not in self.head or self.head.startswith(_WIDE) or named_kind(self.name) in _OFTEN_WIDE
        if not (may_be_text and encoding_of(self.head, self.charset)):
            raise Unreadable("unsupported", "it is not text, nor in a format that can be read")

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
