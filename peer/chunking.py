"""Hands out a file, or something made from one, a chunk at a time."""

import os
import stat
from collections.abc import Awaitable, Callable
from pathlib import Path

from peer.indexing.walking import PLACEHOLDER
from protocol.documents import CHUNK_BYTES, Chunk
from protocol.errors import NotFound, Unreachable
from storage.index.files import File


class LastMade:
    """Keeps what was costly to make until its last chunk has gone, or something else is asked for."""

    def __init__(self) -> None:
        self._kept: dict[object, bytes] = {}

    async def chunk(self, key: object, make: Callable[[], Awaitable[bytes]], offset: int, stamp: str) -> Chunk:
        data, end = self._kept.get(key) or await make(), offset + CHUNK_BYTES
        self._kept = {key: data} if end < len(data) else {}
        return Chunk(data[offset:end], len(data), stamp)


def read_chunk(file: File, offset: int) -> Chunk:
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with open(real_path(file), "rb", opener=lambda path, mode: os.open(path, mode | flags)) as stream:
            status = os.fstat(stream.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise NotFound("there is no such document")
            stream.seek(min(offset, status.st_size))
            return Chunk(stream.read(CHUNK_BYTES), status.st_size, f"{status.st_size}-{status.st_mtime_ns}")
    except OSError as error:
        raise Unreachable(f"the file cannot be read now ({error.strerror}); its drive may be unplugged") from None


def real_path(file: File) -> Path:
    """A link may have taken the place of the file, or of a folder above it, since it was indexed."""
    path = os.fsdecode(file.path)
    if os.path.realpath(path) != path:
        raise NotFound("there is no such document")
    if file.size == PLACEHOLDER:
        raise Unreachable("the file is kept only in the cloud; its owner can download it there")
    return Path(path)
