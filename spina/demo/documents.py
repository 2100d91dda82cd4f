"""Real text that every machine has: Python's help topics, and the documentation inside its standard library.

`python -m spina.demo.documents FOLDER` writes it out, one subfolder for each subject.
"""

import importlib
import inspect
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from html import escape
from itertools import chain
from pathlib import Path
from pydoc_data.topics import topics

MODULES = {
    "data": "base64 bisect bz2 calendar codecs collections configparser copy csv dataclasses datetime decimal difflib "
    "enum fractions functools gzip hashlib heapq html.parser itertools json lzma math pickle plistlib pprint random re "
    "shelve sqlite3 statistics string struct tarfile textwrap tomllib unicodedata uuid xml.etree.ElementTree zipfile",
    "systems": "argparse asyncio concurrent.futures email.message filecmp fnmatch ftplib getpass glob hmac http.client "
    "http.cookies http.server imaplib io ipaddress logging mimetypes os pathlib platform queue sched secrets selectors "
    "shlex shutil signal smtplib socket socketserver ssl subprocess tempfile threading time urllib.parse "
    "urllib.request",
    "tools": "abc ast bdb cmd compileall contextlib dis doctest gc inspect pdb pstats timeit tokenize trace traceback "
    "tracemalloc types typing unittest warnings weakref",
}
_HEADING = re.compile(r"(\S.*)\n[*=~-]{4,}")


def write_documents(folder: Path) -> dict[str, Path]:
    """Returns each subject's folder. A file that is there already is left alone."""
    subjects = {"language": _topics(), **{subject: _modules(names.split()) for subject, names in MODULES.items()}}
    for subject, documents in subjects.items():
        (folder / subject).mkdir(parents=True, exist_ok=True)
        for name, text in documents:
            with suppress(FileExistsError), (folder / subject / f"{name}.html").open("x", encoding="utf-8") as file:
                file.write(text)
    return {subject: folder / subject for subject in subjects}


def _topics() -> Iterator[tuple[str, str]]:
    for name, text in topics.items():
        heading = _HEADING.match(text)
        yield name, _page(heading[1] if heading else name, _blocks(text[heading.end() if heading else 0 :]))


def _modules(names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        with suppress(ImportError):  # Some, such as lzma, are left out of some builds of Python.
            module = importlib.import_module(name)
            body = chain(_blocks(inspect.getdoc(module) or ""), _sections(module, name, depth=2))
            yield name, _page(f"The {name} module", body)


def _sections(owner: object, path: str, depth: int) -> Iterator[str]:
    for name in getattr(owner, "__all__", None) or sorted(vars(owner)):
        member = getattr(owner, name, None)
        if name[0] != "_" and callable(member) and member.__doc__:
            yield f"<h{depth}>{path}.{name}</h{depth}>"
            yield from _blocks(inspect.getdoc(member) or "")
            if inspect.isclass(member) and depth == 2:
                yield from _sections(member, name, depth + 1)


def _blocks(text: str) -> Iterator[str]:
    """A block with an indented line is code or a table, and keeps its layout."""
    for block in filter(str.strip, text.strip("\n").split("\n\n")):
        if heading := _HEADING.fullmatch(block.strip()):
            yield f"<h2>{escape(heading[1])}</h2>"
        else:
            tag = "pre" if re.search(r"(?m)^[ |>]", block) else "p"
            yield f"<{tag}>{escape(block)}</{tag}>"


def _page(title: str, body: Iterable[str]) -> str:
    return "\n".join([f'<!doctype html><meta charset="utf-8"><title>{escape(title)}</title>', *body])


if __name__ == "__main__":
    write_documents(Path(sys.argv[1]))
