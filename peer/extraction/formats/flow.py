"""Lays out the paragraphs and tables of an XML document as text."""

from typing import NamedTuple
from xml.etree.ElementTree import Element

from peer.extraction.cleaning import paragraphs
from peer.extraction.formats.package import local


class Dialect(NamedTuple):
    """Each field lists tags without their namespace.

    `text` holds words; if `mixed`, so does everything inside it. An `aside`, such as a footnote or a text box, is put
    after its paragraph so that it interrupts no sentence. A `sign` stands for a character.
    """

    text: set[str]
    paragraph: set[str]
    row: set[str]
    cell: set[str]
    aside: set[str]
    unseen: set[str]
    signs: dict[str, str]
    mixed: bool = False


def flow(root: Element, dialect: Dialect) -> str:
    pieces: list[str] = []
    asides: list[Element] = []

    def walk(element: Element, inside: bool) -> None:
        tag = local(element.tag)
        if tag in dialect.unseen:
            return
        if tag in dialect.aside and element is not root:
            asides.append(element)
            return
        start = len(pieces)
        inside = tag in dialect.text or (inside and dialect.mixed)
        if text := dialect.signs.get(tag) or (inside and element.text):
            pieces.append(text)
        for child in element:
            walk(child, inside)
            if inside and child.tail:
                pieces.append(child.tail)
        if tag in dialect.paragraph:
            pieces.append("\n\n")
            put_asides()
        elif tag in dialect.cell:
            pieces[start:] = [" ".join("".join(pieces[start:]).split()), "\t"]
        elif tag in dialect.row:
            pieces[start:] = ["".join(pieces[start:]).rstrip(), "\n"]

    def put_asides() -> None:
        pieces.extend(f"{flow(aside, dialect)}\n\n" for aside in asides)
        asides.clear()

    walk(root, False)
    put_asides()
    return paragraphs("".join(pieces))
