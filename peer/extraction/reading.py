"""Hands each file to its reader, walks into containers, and turns every failure into a skip."""

import errno
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from peer.extraction import kinds, limits
from peer.extraction.cleaning import clean, one_line, polish
from peer.extraction.result import Extraction, Found, Skip, Unreadable
from peer.extraction.source import Allowance, Member, Source
from peer.extraction.worker import report_progress
from protocol.content import Content, Page
from protocol.errors import NotFound

_TURN = 0.2


def extract(path: Path | str) -> Extraction:
    """Everything readable in a file, and a reason for whatever is not. A bad file never raises."""
    extraction = Extraction()
    characters = 0
    try:
        with _opened(path) as source:
            for found in read(source):
                if isinstance(found, Skip):
                    found.key, found.detail = clean(found.key), one_line(found.detail)
                    extraction.skipped.append(found)
                    continue
                characters += sum(len(page.text) for page in found.pages)
                if characters > limits.TEXT:
                    kept = len(extraction.contents)
                    detail = f"it holds over {limits.TEXT // limits.MB} MB of text; {kept:,} documents were read"
                    raise Unreadable("too large", detail)
                polish(found)
                extraction.contents.append(found)
    except Exception as error:
        extraction.skipped.append(explain(error))
    return extraction


def extract_some(paths: list[str]) -> list[Extraction]:
    """Stops early when the files turn out to be large, so that the rest can be shared among the workers."""
    deadline = time.monotonic() + _TURN
    extractions = []
    for path in paths:
        extractions.append(extract(path))
        if time.monotonic() > deadline:
            break
    return extractions


def original(path: Path, key: str) -> bytes:
    """The bytes of the archive member or message that `key` names."""
    try:
        with _opened(path) as source:
            return _find(source, key)
    except NotFound:
        raise
    except Exception as error:
        skip = explain(error)
        raise NotFound(f"It cannot be taken out of its file ({skip.reason}: {skip.detail}). {skip.advice}") from error


def read(source: Source) -> Found:
    """Yields the documents in a source. Their keys are relative to it."""
    try:
        _identify(source)
        if source.kind in kinds.CONTAINERS:
            yield from _read_members(source)
        elif source.head.startswith(kinds.OLE) and kinds.is_locked(source.kind, source.read()):
            yield Skip("password", detail="it is encrypted")
        else:
            yield from _read_document(source)
    except Exception as error:
        yield explain(error)


def attach(content: Content, parent: Source, name: str, data: bytes, charset: str | None = None) -> Iterator[Skip]:
    """Adds an attachment's text to `content`, as pages labelled with its name. Yields what could not be read."""
    member = Member(name, lambda: parent.inner(name, BytesIO(data), len(data), charset))
    for found in _read_member(member):
        if isinstance(found, Skip):
            yield found
            continue
        pages = found.pages or [Page(found.key)]
        if found.title not in pages[0].text:
            pages[0].text = f"{found.title}\n\n{pages[0].text}"
        for page in pages:
            content.pages.append(Page(page.text, ", ".join(filter(None, (found.key, page.label)))))


def explain(error: Exception) -> Skip:
    if isinstance(error, Unreadable):
        return error.skip
    if isinstance(error, PermissionError):
        return Skip("no permission", detail=error.strerror or "")
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):  # A damaged file gives EINVAL.
        return Skip("unavailable", detail=error.strerror or "")
    if isinstance(error, ImportError):
        return Skip("unsupported", detail=one_line(str(error)), advice="Install SPINA again: a library is missing.")
    if isinstance(error, MemoryError):
        return Skip("too large", detail="there was not enough memory to read it")
    return Skip("damaged", detail=one_line(str(error)[:200]) or type(error).__name__)


@contextmanager
def _opened(path: Path | str) -> Iterator[Source]:
    status = os.stat(path)  # noqa: PTH116 - making a Path would cost as much as reading a note
    if not stat.S_ISREG(status.st_mode):
        raise Unreadable("unsupported", "it is not a regular file")
    with open(path, "rb", buffering=2 * kinds.HEAD) as stream:  # noqa: PTH123
        yield Source(str(path).rpartition(os.sep)[2], stream, status.st_size, Allowance(status.st_size))


def _identify(source: Source) -> None:
    source.head = source.stream.read(kinds.HEAD)
    if not source.head:
        raise Unreadable("no text", "it is empty")
    source.stream.seek(0)
    source.kind = kinds.kind_of(source.name, source.head)


def _members(source: Source) -> Iterator[Member]:
    """Gives members of the same name distinct keys."""
    taken: dict[str, int] = {}
    for member in kinds.load(kinds.CONTAINERS[source.kind])(source):
        key = member.key.encode(errors="replace").decode().replace("\0", "")
        taken[key] = taken.get(key, 0) + 1
        yield member._replace(key=key if taken[key] == 1 else f"{key} ({taken[key]})")
        report_progress()


def _read_document(source: Source) -> Found:
    if source.kind in kinds.MEDIA and source.kind not in kinds.READERS:
        return
    has_text, explained = False, source.kind in kinds.MEDIA
    for found in kinds.load(kinds.READERS.get(source.kind, "text.read"))(source):
        if isinstance(found, Skip):
            explained = True
        else:
            has_text = has_text or bool(found.title) or any(page.text.strip() for page in found.pages)
        yield found
    if not has_text and not explained:
        yield Skip("no text", detail="it holds no words")


def _read_members(source: Source) -> Found:
    for member in _members(source):
        listed = False
        for found in _read_member(member):
            listed = listed or isinstance(found, Content)
            yield found
        if member.key and not listed:
            yield Content([], kinds.named_kind(member.key), member.key, date=member.date)


def _read_member(member: Member) -> Found:
    try:
        findings = read(member.open())
    except Exception as error:
        findings = iter([explain(error)])
    for found in findings:
        found.key = "/".join(filter(None, (member.key, found.key)))
        if isinstance(found, Content) and found.date is None:
            found.date = member.date
        yield found


def _find(source: Source, key: str) -> bytes:
    if key:
        _identify(source)
    if not key or source.kind not in kinds.CONTAINERS:
        return source.read()
    for member in _members(source):
        if not member.key or key == member.key or key.startswith(f"{member.key}/"):
            return _find(member.open(), key.removeprefix(member.key).removeprefix("/"))
    raise NotFound("It is no longer in its file. Search again once the file has been read anew.")
