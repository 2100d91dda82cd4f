"""Tells what kind of file something is, from its name and its first bytes."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

HEAD = 4096

_READERS = {
    "pdf.read": "pdf",
    "pictures.read": "tiff png jpg jpeg",
    "word.read": "docx docm dotx dotm",
    "slides.read": "pptx pptm ppsx ppsm potx",
    "opendocument.read": "odt ott odp otp odg fodt fodp",
    "sheets.read": "xlsx xlsm xltx xlsb xls ods ots",
    "legacy.read": "doc dot ppt pps msg",
    "rtf.read": "rtf",
    "epub.read": "epub",
    "html.read": "html svg",
    "mail.read": "eml mht",
    "markdown.read": "md",
    "text.read_json": "json",
    "text.read_lines": "jsonl",
    "markdown.read_notebook": "ipynb",
}
_CONTAINERS = {
    "archives.zip_members": "zip",
    "archives.tar_members": "tar",
    "archives.compressed_member": "gz bz2 xz",
    "mail.messages": "mbox",
}
READERS = {kind: function for function, kinds in _READERS.items() for kind in kinds.split()}
CONTAINERS = {kind: function for function, kinds in _CONTAINERS.items() for kind in kinds.split()}
_TEXTUAL = {"html", "svg", "md", "json", "jsonl"}
_OFFICE = {kind for kind, reader in READERS.items() if reader.startswith(("word", "slides", "sheets", "legacy"))}
_ZIPPED = {"zip", "epub", *_OFFICE, *(kind for kind, reader in READERS.items() if reader.startswith("opendocument"))}
_MEDIA = "gif bmp webp heic avif ico psd cr2 nef dng mp3 m4a aac wav flac ogg opus mp4 m4v mov mkv avi webm wmv"
MEDIA = {*_MEDIA.split(), *(kind for kind, reader in READERS.items() if reader.startswith("pictures"))}
"""Nobody expects words in these, so a folder of photographs does not bury the files that did fail."""
_ALIASES = {
    "htm": "html",
    "xhtml": "html",
    "markdown": "md",
    "ndjson": "jsonl",
    "mhtml": "mht",
    "mbx": "mbox",
    "tif": "tiff",
    "text": "txt",
    "tgz": "tar",
}

ZIP = b"PK\x03\x04"
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OFFICE_PART = re.compile(rb"PK\x03\x04.{26}(word|xl|ppt)/", re.DOTALL)
_OFFICE_KINDS = {b"word": "docx", b"xl": "xlsx", b"ppt": "pptx"}
_MAILBOX = re.compile(rb"From \S+ .*\d\d:\d\d.*\n[\w-]+:")
_MAIL = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?(?i:received|message-id|mime-version):")
_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html|table)", re.IGNORECASE)


def named_kind(name: str) -> str:
    stem, _, extension = name.rpartition("/")[2].lower().rpartition(".")
    if stem.endswith(".tar") and extension in CONTAINERS:
        return "tar"
    return _ALIASES.get(extension, extension) if stem and extension.isalnum() and len(extension) <= 12 else ""


def kind_of(name: str, head: bytes) -> str:
    """The name decides, unless there is no extension or the bytes plainly contradict it."""
    kind = named_kind(name)
    if head.startswith(b"%PDF-"):
        return "pdf"
    if b"{\\rtf" in head[:8]:
        return "rtf"
    if head.startswith(ZIP):
        if kind not in _ZIPPED and (part := _OFFICE_PART.search(head)):
            return _OFFICE_KINDS[part[1]]
        return {"doc": "docx", "ppt": "pptx", "xls": "xlsx"}.get(kind, kind)
    if kind in ("", "rtf") or (kind in ("doc", "dot", "xls", "msg") and not head.startswith(OLE)):
        # Mail folders have no extensions, and web applications export HTML or text as .doc and .xls.
        shapes = ((_MAILBOX, "mbox"), (_MAIL, "eml"), (_HTML, "html"))
        return next((shape for pattern, shape in shapes if pattern.match(head)), "txt")
    return kind


def is_locked(kind: str, data: bytes) -> bool:
    """Office wraps a file that has a password in an OLE container, with a stream of this name."""
    return kind in _OFFICE and "EncryptedPackage".encode("utf-16-le") in data


def is_quick(name: str) -> bool:
    """Whether a file of this name is either text or dismissed at a glance."""
    kind = named_kind(name)
    return kind in _TEXTUAL or not (kind in READERS or kind in CONTAINERS)


@cache
def load(function: str) -> Callable[..., Any]:
    module, _, name = function.partition(".")
    loaded: Callable[..., Any] = getattr(import_module(f"peer.extraction.formats.{module}"), name)
    return loaded
