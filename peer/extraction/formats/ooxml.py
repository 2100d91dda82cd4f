"""What Word, PowerPoint and Excel files have in common."""

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from peer.extraction.formats.flow import Dialect, flow
from peer.extraction.formats.package import Package, resolve
from peer.extraction.result import Unreadable

PROPERTIES = "docProps/core.xml"

_DIALECT = Dialect(
    text={"t", "v", "text"},
    paragraph={"p", "tbl", "strCache", "comment", "cm", "threadedComment"},
    row={"tr"},
    cell={"tc", "pt"},
    aside={"txbxContent"},
    # Deleted and moved text, the second copy of a drawing, properties, a chart's numbers, and reading aids.
    unseen={"del", "moveFrom", "Fallback", "pPr", "rPr", "numCache", "fld", "rt", "rPh"},
    signs={"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"},
)
_ANNEXES = (
    *("diagramData", "chart", "notesSlide", "footnotes", "endnotes"),
    *("header", "footer", "drawing", "comments"),
)


def links(package: Package, part: str) -> dict[str, tuple[str, str]]:
    """The parts that `part` refers to: the type and the name of each, by the id of the link."""
    folder, name = posixpath.split(part)
    targets = {
        link.get("Id", ""): (link.get("Type", "").rpartition("/")[2], resolve(part, link.get("Target", "")))
        for link in package.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels"))
    }
    return {link: target for link, target in targets.items() if target[1] in package}


def main_part(package: Package) -> str:
    for kind, part in links(package, "").values():
        if kind == "officeDocument":
            return part
    raise Unreadable("damaged", "it is a ZIP file with no Office document in it")


def text_of(element: Element) -> str:
    return flow(element, _DIALECT)


def annexes(package: Package, part: str) -> Iterator[str]:
    """The text that belongs to a part but is kept beside it. Headers that repeat are given once."""
    linked = list(links(package, part).values())
    texts = (text_of(package.xml(name)) for annex in _ANNEXES for kind, name in linked if kind == annex)
    return filter(None, dict.fromkeys(texts))
