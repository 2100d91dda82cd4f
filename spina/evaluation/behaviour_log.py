"""A behaviour log: a row for each result shown. Labels are kept apart from the pages, so that no score can read one."""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

import msgspec

from peer.extraction.decoding import decode
from protocol.behaviour import FEATURES
from protocol.errors import BadInput
from storage.visits import Reading

_NEEDED = ("user", "task", "page", "doc", "rank", "opened", "dwell_s")

_Grade = Annotated[int, msgspec.Meta(ge=-100, le=100)]


class _Row(msgspec.Struct):
    user: str
    page: str
    doc: str
    rank: int
    opened: bool
    task: str = ""
    query: str = ""
    label: _Grade = 0
    visit_label: _Grade | None = None


@dataclass
class Page:
    """`rows` are places in the log, in the engine's order, and `readings` are by row too."""

    user: str
    task: str
    query: str
    rows: list[int] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    readings: dict[int, Reading] = field(default_factory=dict)


@dataclass
class Log:
    pages: list[Page]
    labels: list[int]
    visit_labels: list[int | None]

    @classmethod
    def read(cls, path: Path) -> Self:
        rows, readings = _rows(path)
        pages = {row.page: Page(row.user, row.task, row.query) for row in rows}
        for number, row in sorted(enumerate(rows), key=lambda numbered: numbered[1].rank):
            page = pages[row.page]
            if (row.user, row.task) != (page.user, page.task):
                raise BadInput(
                    f"{path}: page {row.page} has several users or tasks; give each result list its own page"
                )
            page.rows.append(number)
            page.documents.append(row.doc)
            if row.opened:
                page.readings[number] = readings[number]
        return cls(list(pages.values()), [row.label for row in rows], [row.visit_label for row in rows])


def _rows(path: Path) -> tuple[list[_Row], list[Reading]]:
    lines = csv.reader(io.StringIO(decode(path.read_bytes()), newline=""), delimiter="\t", quoting=csv.QUOTE_NONE)
    rows, readings = [], []
    try:
        filled = (cells for line in lines if any(cells := [cell.strip().strip('"') for cell in line]))
        header = [name.lower() for name in next(filled, [])]
        if missing := [name for name in _NEEDED if name not in header]:
            raise BadInput(f"{path} has no column {', '.join(missing)}; give a tab-separated log with a header row")
        for cells in filled:
            values = {name: cell for name, cell in zip(header, cells, strict=False) if cell}
            rows.append(msgspec.convert(values, _Row, strict=False))
            features = {name: values[name] for name in FEATURES if name in values}
            readings.append(msgspec.convert({"id": rows[-1].doc, **features}, Reading, strict=False))
    except (msgspec.ValidationError, csv.Error) as error:
        raise BadInput(f"{path}, line {lines.line_num}: {error}; mend that row") from None
    if not rows:
        raise BadInput(f"{path} has no rows; give a log with a row for each result shown")
    return rows, readings
