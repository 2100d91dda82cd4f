"""ZIP and tar archives, and single compressed files."""

import tarfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import IO
from zipfile import ZipFile, ZipInfo

from peer.extraction import limits
from peer.extraction.clutter import CLUTTER
from peer.extraction.dates import seconds
from peer.extraction.decoding import decode
from peer.extraction.result import Unreadable
from peer.extraction.source import Member, Source, check_size

_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_COMPRESSORS = {"gz": "gzip", "bz2": "bz2", "xz": "lzma"}


def open_zip(source: Source) -> ZipFile:
    """Refuses a bomb by its table of contents, before anything is unpacked. No member is read past its stated size."""
    archive = ZipFile(source.seekable())
    source.allowance.spend(sum(entry.file_size for entry in archive.filelist), len(archive.filelist))
    return archive


def open_entry(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED:
        raise Unreadable("password", "it is encrypted")
    try:
        return archive.open(entry)
    except NotImplementedError as error:
        raise Unreadable("unsupported", str(error).lower(), "Unpack it into an indexed folder.") from error


def zip_members(source: Source) -> Iterator[Member]:
    def opened(name: str, entry: ZipInfo) -> Source:
        return source.inner(name, open_entry(archive, entry), entry.file_size)

    with open_zip(source) as archive:
        # Older programs write names in their own code page, which is easier to tell from all the names than from one.
        legacy = [entry for entry in archive.filelist if not entry.flag_bits & _UTF8_NAME]
        with suppress(ValueError):
            names = decode("\n".join(entry.filename for entry in legacy).encode("cp437")).split("\n")
            for entry, name in list(zip(legacy, names, strict=True)):
                entry.filename = name
        for entry in archive.filelist:
            if name := _file_name(entry.filename.replace("\\", "/")):
                yield Member(name, partial(opened, name, entry), _zip_date(entry))


def tar_members(source: Source) -> Iterator[Member]:
    def opened(name: str, entry: tarfile.TarInfo) -> Source:
        return source.inner(name, archive.extractfile(entry) or BytesIO(), entry.size)

    with tarfile.open(fileobj=source.seekable()) as archive:
        for entry in archive:
            source.allowance.spend(entry.size, 1)
            if entry.isfile() and (name := _file_name(decode(entry.name.encode(errors="surrogateescape")))):
                yield Member(name, partial(opened, name, entry), int(entry.mtime) if 0 < entry.mtime < 1e11 else None)


def compressed_member(source: Source) -> Iterator[Member]:
    """Its key is empty, so notes.txt.gz is one document, like notes.txt."""
    unpacked = BytesIO()
    with import_module(_COMPRESSORS[source.kind]).open(source.stream) as stream:
        while chunk := stream.read(limits.MB):
            source.allowance.spend(len(chunk))
            unpacked.write(chunk)
            check_size(unpacked.tell())
    size = unpacked.tell()
    unpacked.seek(0)
    yield Member("", partial(source.inner, source.name.rpartition(".")[0], unpacked, size))


def _file_name(path: str) -> str:
    """Empty for a folder, and for what a scan leaves out too, such as .git/ and .env."""
    parts = [part for part in path.split("/") if part not in ("", ".", "..")]
    if path.endswith("/") or any(map(CLUTTER.fullmatch, parts)):
        return ""
    return "/".join(parts)


def _zip_date(entry: ZipInfo) -> int | None:
    try:
        # 1980 is the format's zero, which stands for no date.
        return seconds(datetime(*entry.date_time)) if entry.date_time[0] > 1980 else None
    except ValueError:
        return None
