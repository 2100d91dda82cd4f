"""PDF, by page, with comments, form values and attachments. Pages that are scans go through OCR."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from peer.extraction.cleaning import paragraphs, real_author, real_title, rejoined
from peer.extraction.dates import date_of
from peer.extraction.formats import ocr, typeset
from peer.extraction.reading import attach, explain
from peer.extraction.result import Found, Skip, Unreadable
from peer.extraction.source import Source
from peer.extraction.worker import report_progress
from protocol.content import Content, Page

_STAMP = 200
"""A scan may carry this many characters of real text, such as a page number or the name of the scanner."""

_FILE_NAME = re.compile(r"[^\s_]*_\S*")
"""Printing to PDF makes the name of the printed file its title."""

_CJK = re.compile("[\u3000-\u9fff\uac00-\ud7a3]")
"""These fonts are large, so PDFs often leave them out."""

_NO_WIDTH = 0.01
_DOTS_PER_POINT = 300 / 72
_MOST_DOTS = 5000


def read(source: Source) -> Found:
    with closing(_open(source)) as document:
        texts = [""] * len(document)
        problems: dict[tuple[str, str, str], list[int]] = {}
        for index in range(len(document)):
            try:
                with closing(document[index]) as page:
                    texts[index] = _text_layer(page)
                    if (len(texts[index]) <= _STAMP or _CJK.search(texts[index])) and _widen_blanks(page):
                        texts[index] = _text_layer(page)
                    if _is_scan(page, texts[index]):
                        texts[index] = _with_recognised(page, texts[index])
            except (pdfium.PdfiumError, Unreadable) as error:
                skip = explain(error)
                problems.setdefault((skip.reason, skip.detail, skip.advice), []).append(index + 1)
            report_progress()
        for (reason, detail, advice), numbers in problems.items():
            yield Skip(reason, "" if len(numbers) == len(texts) else _named(numbers), detail, advice)
        about = document.get_metadata_dict()
        content = Content(
            [Page(paragraphs(text), str(number)) for number, text in enumerate(typeset.unsplit(texts), 1)],
            source.kind,
            title="" if _FILE_NAME.fullmatch(about["Title"]) else real_title(about["Title"]),
            author=real_author(about["Author"]),
            date=date_of(about["CreationDate"] or about["ModDate"]),
        )
        for name, data in _attachments(document):
            source.allowance.spend(len(data), 1)
            yield from attach(content, source, name, data)
        yield content


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.seekable())
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("password", "it is encrypted") from error
        raise Unreadable("damaged", "it is cut short, or is not a PDF") from error


def _text_layer(page: pdfium.PdfPage) -> str:
    with closing(page.get_textpage()) as layer:

        def left_edge(position: int) -> float:
            index = raw.FPDFText_GetCharIndexFromTextIndex(layer, position)
            return float(layer.get_charbox(index)[0]) if index >= 0 else 0.0

        text = typeset.in_reading_order(layer.get_text_range(), left_edge)
    return "\n\n".join((typeset.reflow(text), *filter(None, _annotations(page))))


def _widen_blanks(page: pdfium.PdfPage) -> bool:
    """Text has no width if this computer lacks its font, and pdfium passes over it. An outline gives it some."""
    boxes = ((text, text.get_bounds()) for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]))
    blanks = [text for text, (left, _, right, _) in boxes if right - left < _NO_WIDTH]
    for text in blanks:
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text, 1)
        text.transform(pdfium.PdfMatrix())  # Has its bounds worked out again.
    return bool(blanks)


def _annotations(page: pdfium.PdfPage) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(note)
        key = b"V" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents"
        is_repeat = kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
        if not is_repeat and raw.FPDFAnnot_GetValueType(note, key) == raw.FPDF_OBJECT_STRING:
            size = raw.FPDFAnnot_GetStringValue(note, key, None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, key, buffer, size)
            yield bytes(buffer)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(note)


def _is_scan(page: pdfium.PdfPage, text: str) -> bool:
    """Either pictures fill half the page and there is hardly any text, or something is drawn and there is none."""
    if not text.strip():
        return bool(raw.FPDFPage_CountObjects(page))
    if len(text) > _STAMP:
        return False
    bounds = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    width, height = page.get_size()
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) > width * height / 2)


def _with_recognised(page: pdfium.PdfPage, text: str) -> str:
    scale = min(_DOTS_PER_POINT, _MOST_DOTS / max(page.get_size()))
    with closing(page.render(scale, grayscale=True, force_bitmap_format=raw.FPDFBitmap_Gray)) as picture:
        portable_graymap = b"P5 %d %d 255\n" % (picture.stride, picture.height) + bytes(picture.buffer)
    recognised = typeset.reflow(rejoined(ocr.recognise(portable_graymap, "--dpi", str(max(70, round(72 * scale))))))
    return "\n".join((recognised, *(line for line in text.splitlines() if line not in recognised)))


def _attachments(document: pdfium.PdfDocument) -> Iterator[tuple[str, bytes]]:
    for index in range(document.count_attachments()):
        attachment = document.get_attachment(index)
        try:
            data = bytes(attachment.get_data())
        except pdfium.PdfiumError:
            data = b""
        yield attachment.get_name(), data


def _named(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"page {numbers[0]}"
    more = f" and {len(numbers) - 10} more" if len(numbers) > 10 else ""
    return f"pages {', '.join(map(str, numbers[:10]))}{more}"
