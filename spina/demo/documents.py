"""Real text that every machine has: Python's help topics, and the documentation inside its standard library.

`python -m spina.demo.documents FOLDER` writes it out, one subfolder for each subject.
"""

import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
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


def write_documents(folder: Path) -> dict[str, Path]:
    """Returns each subject's folder. A file that is there already is left alone."""
    subjects = {"language": _topics(), **{subject: _modules(names.split()) for subject, names in MODULES.items()}}
    for subject, documents in subjects.items():
        (folder / subject).mkdir(parents=True, exist_ok=True)
        for name, text in documents:
            with suppress(FileExistsError), (folder / subject / f"{name}.md").open("x", encoding="utf-8") as file:
                file.write(text)
    return {subject: folder / subject for subject in subjects}


def _topics() -> Iterator[tuple[str, str]]:
    for name, text in topics.items():
        yield name, re.sub(r"(?m)^(\S.*)\n([*=-])\2{3,}$", lambda m: f"{'#' if m[2] == '*' else '##'} {m[1]}", text)


def _modules(names: list[str]) -> Iterator[tuple[str, str]]:
    for name in names:
        with suppress(ImportError):  # Some, such as lzma, are left out of some builds of Python.
            module = importlib.import_module(name)
            sections = [f"# The {name} module", inspect.getdoc(module) or "", *_sections(module, name, depth=2)]
            yield name, "\n\n".join(sections) + "\n"


def _sections(owner: object, path: str, depth: int) -> Iterator[str]:
    for name in getattr(owner, "__all__", None) or sorted(vars(owner)):
        member = getattr(owner, name, None)
        if name[0] != "_" and callable(member) and member.__doc__:
            yield f"{'#' * depth} {path}.{name}\n\n{inspect.getdoc(member)}"
            if inspect.isclass(member) and depth == 2:
                yield from _sections(member, name, depth + 1)


if __name__ == "__main__":
    write_documents(Path(sys.argv[1]))
