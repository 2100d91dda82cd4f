"""Hands one of the user's own files to the desktop. Whatever might run is only ever shown in its folder."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from protocol.errors import Refused, Unreachable

_DOCUMENTS = """pdf txt md rtf csv tsv epub eml msg doc docx odt xls xlsx ods ppt pptx odp odg
    jpg jpeg png gif tif tiff heic webp mp3 wav flac mp4 mov mkv"""
_SUFFIXES = {f".{name}" for name in _DOCUMENTS.split()}
_PROGRAMS = (b"#!", b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_document(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def open_document(path: Path) -> None:
    """Some desktops go by a file's first bytes and some by its name, so both must be a document's."""
    if not path.is_file():
        raise Unreachable("the file is not there now; its drive may be unplugged")
    try:
        with path.open("rb") as file:
            head = file.read(4096)
    except OSError as error:
        raise Unreachable(f"the file cannot be read now ({error.strerror})") from None
    if not is_document(path) or head.startswith(_PROGRAMS) or b"[Desktop Entry]" in head:
        raise Refused("opening a file of this kind could run it; show it in its folder instead")
    _launch(path)


def show_in_folder(path: Path) -> None:
    if not path.parent.is_dir():
        raise Unreachable("its folder is not there now; its drive may be unplugged")
    if sys.platform == "darwin":
        _start("open", "-R", path)  # Opening the folder would launch it, if it is an application's.
    else:
        _launch(path.parent)


def _launch(path: Path) -> None:
    if sys.platform == "win32":
        os.startfile(path)
    else:
        _start("open" if sys.platform == "darwin" else "xdg-open", path)


def _start(*command: str | Path) -> None:
    nothing = subprocess.DEVNULL
    try:
        process = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True)
    except OSError:
        raise Unreachable(f"this computer has no {command[0]} to open files with; download it instead") from None
    threading.Thread(target=process.wait, daemon=True).start()
