"""A behaviour log: a row for each result shown. Labels are kept apart from the pages, so that no score can read one."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

import msgspec

from protocol.behaviour import FEATURES
from protocol.errors import BadInput
from spina.evaluation.tables import read_table
from storage.visits import Reading

_Grade = Annotated[float, msgspec.Meta(ge=-100, le=100)]


class _Row(Reading, kw_only=True):
    """Without ranks, a page's rows are taken to be in the engine's order."""

    user: str
    page: str
    id: str = msgspec.field(name="doc")
    opened: Annotated[float, msgspec.Meta(ge=0)] | bool
    rank: float = 0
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
    labels: list[float]
    visit_labels: list[float | None]

    @classmethod
    def read(cls, path: Path) -> Self:
        if not (rows := list(read_table(path, _Row))):
            raise BadInput(f"{path} has no rows; give a log with a row for each result shown")
        pages = {(row.user, row.task, row.page): Page(row.user, row.task, row.query) for row in rows}
        for number, row in sorted(enumerate(rows), key=lambda numbered: numbered[1].rank):
            page = pages[row.user, row.task, row.page]
            page.rows.append(number)
            page.documents.append(row.id)
            if row.opened:
                page.readings[number] = Reading(id=row.id, **{name: getattr(row, name) for name in FEATURES})
        return cls(list(pages.values()), [row.label for row in rows], [row.visit_label for row in rows])
