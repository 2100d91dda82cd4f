"""Spreadsheets, by sheet."""

import re
from datetime import datetime, time
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from peer.extraction import kinds
from peer.extraction.formats import ooxml, opendocument
from peer.extraction.formats.package import Package, attribute, describe
from peer.extraction.result import Found, Skip, Unreadable
from peer.extraction.source import Source
from peer.extraction.worker import report_progress
from protocol.content import Content, Page

_UNNAMED = re.compile(r"Sheet|[^\W\d]+ ?\d")
"""As a program names a new sheet, in any language. Any other name is part of the text."""


def read(source: Source) -> Found:
    content = Content([], source.kind)
    notes: dict[str, list[str]] = {}
    if source.head.startswith(kinds.ZIP):
        package = Package(source)
        opendocument.check_unlocked(package)
        describe(
            content, package.optional_xml(ooxml.PROPERTIES if ooxml.PROPERTIES in package else opendocument.PROPERTIES)
        )
        notes = _notes(package) if "xl/workbook.xml" in package else {}
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(source.read()))
    except PasswordError as error:
        raise Unreadable("password", "it is encrypted") from error
    for sheet in workbook.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            content.pages.append(page := Page("", sheet.name))
            try:
                name = "" if _UNNAMED.fullmatch(sheet.name) else sheet.name
                page.text = "\n\n".join(filter(None, (name, _rows(workbook, sheet.name), *notes.get(sheet.name, ()))))
            except CalamineError as error:
                if "limit" in str(error):
                    yield Skip(
                        "too large", sheet.name, "its cells lie too far apart", "Delete any stray, distant cell."
                    )
                else:
                    yield Skip("damaged", sheet.name, str(error))
            report_progress()
    yield content


def _rows(workbook: CalamineWorkbook, name: str) -> str:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.iter_rows() if sheet.height else ()
    return "\n".join("\t".join(map(_shown, row)).rstrip() for row in rows if row.count("") < len(row))


def _notes(package: Package) -> dict[str, list[str]]:
    """Each sheet's comments and text boxes."""
    links = ooxml.links(package, "xl/workbook.xml")
    return {
        sheet.get("name", ""): list(ooxml.annexes(package, link[1]))
        for sheet in package.xml("xl/workbook.xml").iterfind("{*}sheets/*")
        if (link := links.get(attribute(sheet, "id")))
    }


def _shown(value: object) -> str:
    if isinstance(value, float):
        # Spreadsheets show 15 digits, so 0.1 + 0.2 is 0.3, and a whole number has no ".0".
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).replace("\n", " ")
