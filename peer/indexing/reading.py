"""Feeds files to a packer: records as they stream in, and everything else through the extraction workers."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import aclosing
from pathlib import Path

from peer.extraction import Skip
from peer.extraction.records import read_records
from peer.extraction.workers import Workers
from peer.indexing.ignoring import PRIVATE_KEY
from peer.indexing.packer import Packer
from peer.indexing.walking import FORBIDDEN, PLACEHOLDER
from protocol.content import Content
from storage.index.files import File

_UNREAD = {
    FORBIDDEN: Skip("no permission"),
    PLACEHOLDER: Skip("in the cloud", advice="Keep it on this computer to have its text indexed."),
}
_HOLDS_KEY = Skip("private key", advice="It is found by its name only. Move the key to a file of its own.")
_KEY_FILE_CHARACTERS = 20_000


async def read_files(files: Sequence[File], packer: Packer, workers: Workers) -> None:
    extractable: dict[Path, File] = {}
    for file in files:
        path = Path(os.fsdecode(file.path))
        if file.size in _UNREAD:
            await packer.finish(file, [_UNREAD[file.size]], empty=True)
        elif file.folder or path.suffix.lower() != ".jsonl":
            extractable[path] = file
        else:
            await _read_records(path, file, packer)
    async with aclosing(workers.extract(extractable)) as extractions:
        async for path, extraction in extractions:
            contents = [content for content in extraction.contents if not _is_key(content)]
            skipped = extraction.skipped + [_HOLDS_KEY] * (len(contents) < len(extraction.contents))
            await packer.add(extractable[path], contents)
            await packer.finish(extractable[path], skipped, empty=not contents)


async def _read_records(path: Path, file: File, packer: Packer) -> None:
    batches, skipped, empty = read_records(path), list[Skip](), True
    while (batch := await asyncio.to_thread(next, batches, None)) is not None:
        contents = [item for item in batch if isinstance(item, Content)]
        skipped += [item for item in batch if isinstance(item, Skip)] if len(contents) < len(batch) else []
        await packer.add(file, contents)
        empty = empty and not contents
    await packer.finish(file, skipped, empty=empty)


def _is_key(content: Content) -> bool:
    """A key file under any name. A long document that merely quotes a key is still a document."""
    text = content.pages[0].text if len(content.pages) == 1 else ""
    return len(text) < _KEY_FILE_CHARACTERS and "PRIVATE KEY" in text and bool(PRIVATE_KEY.search(text))
