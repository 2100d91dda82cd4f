"""What is left out: safe defaults, then each `.spinaignore` on the way down, in gitignore syntax."""

import re
from pathlib import Path
from typing import NamedTuple

import msgspec
from pathspec import GitIgnoreSpec

from peer.extraction import Skip
from peer.extraction.clutter import CLUTTER
from peer.extraction.decoding import decode

IGNORE_FILE = ".spinaignore"
PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----(\s|\\n)+[A-Za-z0-9+/:, -]{20}")


def holds_key(skipped: bytes | None) -> bool:
    """Whether a file's text was left out for being a private key. Its bytes must then not leave either."""
    skips = msgspec.msgpack.decode(skipped, type=list[Skip]) if skipped else []
    return any(skip.reason == "private key" for skip in skips)


class Rules(NamedTuple):
    """Each ignore file's patterns, innermost first, with the length of its folder's name."""

    files: tuple[tuple[int, GitIgnoreSpec], ...] = ()

    def with_file(self, path: Path, folder_name: str) -> "Rules":
        """Raises if it cannot be read, as going on without it could share too much."""
        spec = GitIgnoreSpec.from_lines(decode(path.read_bytes()).splitlines())
        return Rules(((len(folder_name), spec), *self.files))

    def ignores(self, name: str, leaf: str) -> bool:
        """`name` is below the indexed folder, and ends with a slash if it is a folder's."""
        for start, spec in self.files:
            if (verdict := spec.check_file(name[start:]).include) is not None:
                return verdict
        return bool(CLUTTER.fullmatch(leaf))
