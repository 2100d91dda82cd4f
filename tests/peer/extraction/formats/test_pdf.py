import shutil
import struct
import zlib

import pypdfium2
import pytest

from peer.extraction import extract
from peer.extraction.formats import typeset

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")


@pytest.fixture(scope="module")
def scan(pdf):
    picture = pypdfium2.PdfDocument(pdf([["The quarterly harvest report"]]))[0].render(4, grayscale=True)
    return picture.stride, picture.height, bytes(picture.buffer)


def test_every_page_keeps_its_number(only, pdf):
    content = only("a.pdf", pdf([["First"], [], ["Third"]], "/Title(Tides)/Author(Ann)/CreationDate(D:19700102)"))
    assert [(page.label, page.text) for page in content.pages] == [("1", "First"), ("2", ""), ("3", "Third")]
    assert (content.title, content.author, content.date) == ("Tides", "Ann", 86400)


def test_lines_become_paragraphs(only, pdf):
    lines = ["A well-known way to do the hyphen-", "ation of words is the same well-", "known way that we used in the"]
    content = only("a.pdf", pdf([[*lines, "past.", "The next paragraph starts here"]], "/Title(notes_final)"))
    assert content.title == ""
    assert content.pages[0].text == (
        "A well-known way to do the hyphenation of words is the same well-known way that we used in the past."
        "\n\nThe next paragraph starts here"
    )


def test_comments_and_form_values(only, pdf):
    notes = "<</Subtype/Text/Rect[0 0 9 9]/Contents(Check this)>> <</Subtype/Widget/Rect[0 0 9 9]/FT/Tx/V(Ann)>>"
    assert only("a.pdf", pdf([["Body"]], annotations=notes)).pages[0].text == "Body\n\nCheck this\n\nAnn"


def test_attachments(pdf, tmp_path):
    document = pypdfium2.PdfDocument(pdf([["Cover"]]))
    document.new_attachment("inner.pdf").set_data(pdf([["Inside"]]))
    document.save(tmp_path / "a.pdf")
    pages = extract(tmp_path / "a.pdf").contents[0].pages
    assert [(page.label, page.text) for page in pages] == [("1", "Cover"), ("inner.pdf, 1", "Inside")]


def test_text_in_a_font_that_is_neither_embedded_nor_installed(only, pdf):
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/Gone/Flags 4>>"
    font = (
        f"/Type0/BaseFont/Gone/Encoding/UniJIS-UCS2-V/DescendantFonts[<</Subtype/CIDFontType0/BaseFont/Gone{system}>>]"
    )
    words = "".join(f"\\{byte:03o}" for byte in "東京都".encode("utf-16-be"))
    assert only("a.pdf", pdf([[words]], font=font)).pages[0].text == "東京都"


def test_a_truncated_file(reasons, pdf):
    assert reasons("a.pdf", pdf([["Text"]])[:200]) == [("", "damaged")]


@pytest.mark.parametrize("given", ["אבג דה", "גבא הד", "דה אבג", "הד גבא"])
def test_right_to_left_text_follows_the_page(given):
    assert typeset.in_reading_order(given, lambda position: -"אבג דה".index(given[position])) == "אבג דה"


@needs_tesseract
def test_a_scan_among_printed_pages(only, pdf, scan):
    assert [page.text for page in only("a.pdf", pdf([["Typed"], scan])).pages] == [
        "Typed",
        "The quarterly harvest report",
    ]


@needs_tesseract
def test_a_fax(only, reasons, scan):
    width, height, pixels = scan
    bits = int(pixels.translate(b"0" * 128 + b"1" * 128), 2).to_bytes(len(pixels) // 8)

    def tiff(depth):
        tags = {256: width, 257: height, 258: depth, 259: 1, 262: 1, 273: 8, 278: height, 279: len(bits)}
        entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
        return b"II*\0" + struct.pack("<I", 8 + len(bits)) + bits + struct.pack("<H", len(tags)) + entries + bytes(4)

    assert only("fax.tif", tiff(1)).pages[0].text == "The quarterly harvest report"
    assert reasons("photo.tif", tiff(8)) == []


@needs_tesseract
def test_a_picture_is_read_if_it_has_the_shape_of_paper(only, saved, scan):
    width, _, pixels = scan

    def png(height):
        page = pixels.ljust(width * height, b"\xff")
        rows = b"".join(b"\0" + page[start : start + width] for start in range(0, len(page), width))
        chunks = b"IHDR" + struct.pack(">IIB4x", width, height, 8), b"IDAT" + zlib.compress(rows), b"IEND"
        framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
        return b"\x89PNG\r\n\x1a\n" + b"".join(framed)

    assert only("a4.png", png(width * 210 // 297)).pages[0].text == "The quarterly harvest report"
    assert extract(saved("photo.png", png(width * 3 // 4))).contents == []


def test_without_tesseract_scanned_pages_are_named(saved, pdf, scan, monkeypatch):
    monkeypatch.setenv("PATH", "")
    extraction = extract(saved("a.pdf", pdf([["Typed"], scan, scan])))
    (skip,) = extraction.skipped
    assert (skip.reason, skip.key, "tesseract" in skip.advice) == ("no text", "pages 2, 3", True)
    assert [page.text for page in extraction.contents[0].pages] == ["Typed", "", ""]


def test_the_lam_alef_ligature_is_not_turned_round():
    assert typeset.in_reading_order("سالم", [30, 20, 20, 10].__getitem__) == "سلام"
    assert typeset.in_reading_order("سالم", [30, 20, 15, 10].__getitem__) == "سالم"
