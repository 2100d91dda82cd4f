import sys

import pytest

from peer.extraction import extract, kinds

RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SPACES = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("w", "a", "p", "mc", "dc", "office", "text", "draw"))
CORE = "<dc:title>Tides</dc:title><dc:creator>Ann</dc:creator><dc:date>1970-01-02</dc:date>"


def xml(inside, root="root"):
    return f'<{root} {SPACES} xmlns:r="{RELATION}">{inside}</{root}>'


def links(*targets):
    entries = (
        f'<Relationship Id="r{number}" Type="{RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def said(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def pages(content):
    return [(page.label, page.text.strip()) for page in content.pages]


@pytest.fixture
def word(zipped):
    return lambda body, linked=(), **parts: zipped(
        {
            "_rels/.rels": links(("officeDocument", "/word/main.xml")),
            "word/main.xml": xml(f"<w:body>{body}</w:body>"),
            "word/_rels/main.xml.rels": links(*linked),
            "docProps/core.xml": xml(CORE),
            **{f"word/{name}": part for name, part in parts.items()},
        }
    )


def test_word(only, word):
    box = f"<w:txbxContent>{said('Boxed')}</w:txbxContent>"
    body = (
        f"<w:p><w:t>One sen</w:t><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
        "<w:del><w:delText>gone</w:delText></w:del><w:instrText>PAGE</w:instrText><w:ins><w:t>tence</w:t></w:ins></w:p>"
        f"<w:tbl><w:tr><w:tc>{said('a')}</w:tc><w:tc>{said('b')}</w:tc></w:tr></w:tbl>"
    )
    linked = [("header", "h1"), ("header", "h2"), ("footnotes", "f"), ("hyperlink", "https://example.org")]
    content = only("a.docx", word(body, linked, h1=xml(said("Top")), h2=xml(said("Top")), f=xml(said("Below"))))
    assert pages(content) == [("", "One sentence\n\nBoxed\n\na\tb\n\nBelow\n\nTop")]
    assert (content.type, content.title, content.author, content.date) == ("docx", "Tides", "Ann", 86400)


@pytest.mark.parametrize("name", ["download", "letter.rtf"])
def test_word_under_a_wrong_name(only, word, name):
    assert pages(only(name, word(said("Dear all")))) == [("", "Dear all")]


def test_word_with_its_text_in_a_chunk_of_html(only, word):
    content = only("a.docx", word("", [("aFChunk", "c.html")], **{"c.html": "<p>Generated</p>"}))
    assert content.pages[-1].text == "Generated"


def test_entities_are_not_expanded_without_end(reasons, zipped):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    laughs = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'
    assert reasons("a.odt", zipped({"content.xml": laughs})) == [("", "damaged")]


def test_slides_come_in_the_order_shown_with_their_notes(only, zipped):
    title = f'<p:sp><p:ph type="ctrTitle"/>{said("Opening")}</p:sp>'
    deck = {
        "_rels/.rels": links(("officeDocument", "ppt/p.xml")),
        "ppt/p.xml": xml('<p:sldIdLst><p:sldId r:id="r1" id="9"/><p:sldId id="8" r:id="r0"/></p:sldIdLst>'),
        "ppt/_rels/p.xml.rels": links(("slide", "s/1.xml"), ("slide", "s/2.xml")),
        "ppt/s/1.xml": xml(said("Closing")),
        "ppt/s/2.xml": xml(title),
        "ppt/s/_rels/1.xml.rels": links(("notesSlide", "../n.xml")),
        "ppt/n.xml": xml(said("Smile")),
    }
    content = only("a.pptx", zipped(deck))
    assert (content.title, pages(content)) == ("Opening", [("slide 1", "Opening"), ("slide 2", "Closing\n\nSmile")])


@pytest.fixture
def workbook(zipped):
    def write(*sheets, name="S"):
        listed = "".join(f'<sheet name="{name}{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in range(len(sheets)))
        return zipped(
            {
                "_rels/.rels": links(("officeDocument", "xl/workbook.xml")),
                "xl/workbook.xml": xml(f"<sheets>{listed}</sheets>", "workbook"),
                "xl/_rels/workbook.xml.rels": links(
                    *(("worksheet", f"worksheets/{n}.xml") for n in range(len(sheets)))
                ),
                "xl/worksheets/_rels/0.xml.rels": links(("comments", "../c.xml")),
                "xl/c.xml": xml("<comment><text><t>Checked</t></text></comment>"),
                "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
                **{
                    f"xl/worksheets/{n}.xml": xml(f"<sheetData>{s}</sheetData>", "worksheet")
                    for n, s in enumerate(sheets)
                },
            }
        )

    return write


def test_cells_read_as_they_are_shown(only, workbook):
    row = (
        '<row r="1"><c r="A1" t="inlineStr"><is><t>Zoë</t></is></c><c r="B1"><v>4006381333931</v></c>'
        '<c r="C1"><f>0.1+0.2</f><v>0.30000000000000004</v></c><c r="D1" s="1"><v>45322</v></c></row>'
    )
    content = only("a.xlsx", workbook(row, ""))
    assert pages(content) == [("S0", "Zoë\t4006381333931\t0.3\t2024-01-31\n\nChecked"), ("S1", "")]
    assert pages(only("b.xlsx", workbook("", name="Travel costs "))) == [
        ("Travel costs 0", "Travel costs 0\n\nChecked")
    ]


def test_opendocument(only, zipped, reasons):
    body = (
        "<text:tracked-changes><text:p>gone</text:p></text:tracked-changes><text:p>One<text:note><text:note-citation>1"
        "</text:note-citation><text:note-body><text:p>Below</text:p></text:note-body></text:note><text:s/>sen"
        "<text:span>ten</text:span>ce</text:p>"
    )
    parts = {
        "content.xml": xml(f"<office:body><office:text>{body}</office:text></office:body>"),
        "styles.xml": xml("<office:master-styles><text:p>Top</text:p></office:master-styles>"),
        "meta.xml": xml(f"<office:meta>{CORE}</office:meta>"),
    }
    content = only("a.odt", zipped(parts))
    assert (content.title, pages(content)) == ("Tides", [("", "One sentence\n\nBelow\n\nTop")])
    slides = "<draw:page/><draw:page><draw:frame><text:p>Second</text:p></draw:frame></draw:page>"
    flat = xml(f"<office:body><office:presentation>{slides}</office:presentation></office:body>")
    assert pages(only("a.fodp", flat)) == [("slide 1", ""), ("slide 2", "Second")]
    locked = zipped({"META-INF/manifest.xml": "<encryption-data/>"})
    assert reasons("b.odt", locked) == reasons("b.ods", locked) == [("", "password")]


def test_epub(only, zipped, reasons):
    book = {
        "META-INF/container.xml": xml('<rootfile full-path="b/book.opf"/>'),
        "b/book.opf": xml(
            f'<metadata>{CORE}</metadata><manifest><item id="a" href="a%20b.html"/><item id="z" href="z.html"/>'
            '</manifest><spine><itemref idref="z"/><itemref idref="a"/></spine>'
        ),
        "b/a b.html": "<p>End</p>",
        "b/z.html": "<html><head><title/></head><body><p>Start</p></body></html>",
    }
    content = only("a.epub", zipped(book))
    assert (content.author, pages(content)) == ("Ann", [("section 1", "Start"), ("section 2", "End")])
    book["META-INF/encryption.xml"] = xml('<CipherReference URI="b/z.html"/>')
    assert reasons("b.epub", zipped(book)) == [("", "password")]


def test_without_the_extra_the_advice_names_it(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "xberg", None)
    (skip,) = extract(saved("a.doc", kinds.OLE + bytes(600))).skipped
    assert (skip.reason, "legacy extra" in skip.advice) == ("unsupported", True)


def test_a_sheet_that_is_too_large_spares_the_others(saved, workbook):
    first = '<row r="1"><c r="A1"><v>1</v></c></row>'
    extraction = extract(
        saved("a.xlsx", workbook(first + '<row r="1048576"><c r="XFD1048576"><v>2</v></c></row>', first))
    )
    assert [(skip.key, skip.reason) for skip in extraction.skipped] == [("S0", "too large")]
    assert pages(extraction.contents[0]) == [("S0", ""), ("S1", "1")]
