"""EPUB books, by section in reading order."""

from peer.extraction.decoding import decode
from peer.extraction.formats import html
from peer.extraction.formats.package import Package, describe, resolve
from peer.extraction.result import Found, Skip, Unreadable
from peer.extraction.source import Source
from protocol.content import Content, Page


def read(source: Source) -> Found:
    package = Package(source)
    root = package.xml("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
    book = package.xml(root)
    parts = {item.get("id"): resolve(root, item.get("href", "")) for item in book.iterfind("{*}manifest/*")}
    # Books without copy protection list their fonts here too.
    ciphers = package.optional_xml("META-INF/encryption.xml").iterfind(".//{*}CipherReference")
    locked = {resolve("", cipher.get("URI", "")) for cipher in ciphers}
    content = Content([], source.kind)
    for number, entry in enumerate(book.iterfind("{*}spine/*"), 1):
        part, label = parts.get(entry.get("idref"), ""), f"section {number}"
        if part in locked:
            raise Unreadable("password", "it is copy-protected", "Ask its publisher for a copy without protection.")
        if part in package:
            content.pages.append(Page(html.parse(decode(package.read(part))).pages[0].text, label))
        else:
            yield Skip("damaged", label, "it is missing")
    yield describe(content, book)
