"""OpenDocument text, presentations and drawings."""

from xml.etree.ElementTree import fromstring

from peer.extraction.formats.flow import Dialect, flow
from peer.extraction.formats.package import Package, describe
from peer.extraction.result import Found, Unreadable
from peer.extraction.source import Source
from protocol.content import Content, Page

PROPERTIES = "meta.xml"

_DIALECT = Dialect(
    text={"p", "h", "desc"},
    paragraph={"p", "h", "desc", "table"},
    row={"table-row"},
    cell={"table-cell"},
    aside={"note-body", "annotation", "frame", "custom-shape", "rect", "ellipse", "g"},
    unseen={"tracked-changes", "note-citation", "binary-data", "ruby-text", "page-number"},
    signs={"s": " ", "tab": "\t", "line-break": "\n"},
    mixed=True,
)


def read(source: Source) -> Found:
    if source.kind.startswith("f"):
        document = styles = metadata = fromstring(source.read())
    else:
        package = Package(source)
        check_unlocked(package)
        document, styles = package.xml("content.xml"), package.optional_xml("styles.xml")
        metadata = package.optional_xml(PROPERTIES)
    if slides := document.findall("{*}body/*/{*}page"):
        pages = [Page(flow(slide, _DIALECT), f"slide {number}") for number, slide in enumerate(slides, 1)]
    else:
        parts = document.findall("{*}body") + styles.findall("{*}master-styles")
        pages = [Page("\n\n".join(filter(None, (flow(part, _DIALECT) for part in parts))))]
    content = Content(pages, source.kind)
    for fields in metadata.iterfind("{*}meta"):
        describe(content, fields)
    yield content


def check_unlocked(package: Package) -> None:
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise Unreadable("password", "it is encrypted")
