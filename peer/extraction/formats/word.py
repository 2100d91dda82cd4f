"""Word documents."""

from peer.extraction.formats import ooxml
from peer.extraction.formats.package import Package, attribute, describe
from peer.extraction.reading import attach
from peer.extraction.result import Found
from peer.extraction.source import Source
from protocol.content import Content, Page


def read(source: Source) -> Found:
    package = Package(source)
    part = ooxml.main_part(package)
    document = package.xml(part)
    content = Content([Page("\n\n".join((ooxml.text_of(document), *ooxml.annexes(package, part))))], source.kind)
    for paragraph in document.iterfind("{*}body/{*}p"):
        if any(attribute(style, "val") == "Title" for style in paragraph.iterfind("{*}pPr/{*}pStyle")):
            content.title = ooxml.text_of(paragraph)
            break
    # Report generators put their whole text into such a chunk of HTML or RTF.
    for kind, name in ooxml.links(package, part).values():
        if kind == "aFChunk":
            yield from attach(content, source, name.rpartition("/")[2], package.read(name))
    yield describe(content, package.optional_xml(ooxml.PROPERTIES))
