"""PowerPoint presentations, by slide."""

from peer.extraction.formats import ooxml
from peer.extraction.formats.package import Package, attribute, describe
from peer.extraction.result import Found, Skip
from peer.extraction.source import Source
from protocol.content import Content, Page


def read(source: Source) -> Found:
    package = Package(source)
    presentation = ooxml.main_part(package)
    links = ooxml.links(package, presentation)
    content = Content([], source.kind)
    for number, entry in enumerate(package.xml(presentation).iterfind("{*}sldIdLst/{*}sldId"), 1):
        content.pages.append(page := Page("", f"slide {number}"))
        if not (link := links.get(attribute(entry, "id"))):
            yield Skip("damaged", page.label, "it is missing")
            continue
        slide = package.xml(link[1])
        page.text = "\n\n".join((ooxml.text_of(slide), *ooxml.annexes(package, link[1])))
        for shape in slide.iterfind(".//{*}sp") if number == 1 else ():
            if shape.find(".//{*}ph[@type='ctrTitle']") is not None:
                content.title = ooxml.text_of(shape)
    yield describe(content, package.optional_xml(ooxml.PROPERTIES))
