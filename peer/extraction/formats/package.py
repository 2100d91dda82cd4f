"""The ZIP of XML parts that Office, OpenDocument and EPUB files are."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from peer.extraction.cleaning import real_author, real_title
from peer.extraction.dates import date_of
from peer.extraction.formats.archives import open_entry, open_zip
from peer.extraction.result import Unreadable
from peer.extraction.source import Source, check_size
from protocol.content import Content


class Package:
    def __init__(self, source: Source) -> None:
        self._archive = open_zip(source)
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._archive.filelist}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def read(self, part: str) -> bytes:
        if not (entry := self._entries.get(part.lower())):
            raise Unreadable("damaged", f"its part {part} is missing")
        check_size(entry.file_size)
        with open_entry(self._archive, entry) as stream:
            return stream.read(entry.file_size)

    def xml(self, part: str) -> Element:
        return fromstring(self.read(part).lstrip(b" \r\n"))

    def optional_xml(self, part: str) -> Element:
        return self.xml(part) if part in self else Element("nothing")


def resolve(part: str, link: str) -> str:
    """The part that a link in `part` points to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(link))).lstrip("/")


def local(name: str) -> str:
    return name.rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """Looks it up in any namespace, since the strict and the usual forms of a format differ only in those."""
    return next((value for key, value in element.attrib.items() if key.endswith(f"}}{name}")), "")


def describe(content: Content, metadata: Element) -> Content:
    """Fills in the title, author and date from Dublin Core and its kin."""

    def field(*names: str) -> str | None:
        return next(filter(None, (metadata.findtext(f".//{{*}}{name}") for name in names)), None)

    content.title = real_title(field("title")) or real_title(content.title)
    content.author = real_author(field("initial-creator", "creator"))
    content.date = date_of(field("modified", "date", "created", "creation-date"))
    return content
