import io

import pypdfium2
import pytest

from peer.text.query import parse
from peer.web.pdf_pages import draw_page, page_sizes
from protocol.errors import BadInput, NotFound


def drawn(data, query, index=0, width=400):
    return draw_page(data, index, width, parse(query, ("en",)), ("en",))


@pytest.fixture(scope="module")
def paper(pdf_of):
    return pdf_of(["Walruses 😀 sleep on <br>sea ice, and a walrus dives."])


def test_stems_are_marked_and_a_phrase_has_a_box_on_each_line(paper):
    page = drawn(paper, "walrus")
    assert page.matches == [[box] for word, box in page.words if word.lower().startswith("walrus")]
    assert len(page.matches) == 2
    assert [len(boxes) for boxes in drawn(paper, '"on sea"').matches] == [2]


def test_boxes_turn_with_their_page(paper):
    document, turned = pypdfium2.PdfDocument(paper), io.BytesIO()
    document[0].set_rotation(90)
    document.save(turned)
    [[(left, top, right, bottom)]] = drawn(paper, "dives").matches
    [[box]] = drawn(turned.getvalue(), "dives").matches
    assert box == pytest.approx((1 - bottom, left, 1 - top, right), abs=1e-3)
    assert page_sizes(turned.getvalue())[0] == page_sizes(paper)[0][::-1]


def test_what_cannot_be_drawn_says_why(paper):
    with pytest.raises(BadInput, match="damaged"):
        page_sizes(b"%PDF-1.4 cut short")
    with pytest.raises(NotFound, match="page 8"):
        drawn(paper, "", index=7)


def test_ordinary_pdfs_are_drawn_with_their_words_on_the_page(shared_data):
    files = [file for file in (shared_data / "files").glob("*.pdf") if "password" not in file.name]
    pages = [drawn(file.read_bytes(), "the") for file in files]
    assert sum(bool(page.words) for page in pages) > len(files) / 2
    for page in pages:
        assert page.png.startswith(b"\x89PNG")
        assert all(-0.1 < edge < 1.1 for _, box in page.words for edge in box)
