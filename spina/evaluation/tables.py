"""Reads a tab-separated file as a spreadsheet or a data frame may have saved it."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from peer.extraction.decoding import decode
from protocol.errors import BadInput

_NO_VALUE = ("", "NA", "NaN", "nan", "NULL", "null")

Row = TypeVar("Row", bound=msgspec.Struct)


def read_table(path: Path, kind: type[Row]) -> Iterator[Row]:
    """The header names the fields, in any order and case. One with a default may lack its column, or a value."""
    lines = enumerate(io.StringIO(decode(path.read_bytes()), newline=None), 1)
    rows = ((number, list(map(_unquoted, line.split("\t")))) for number, line in lines if line.strip())
    header = [name.lower() for name in next(rows, (0, []))[1]]
    fields = {field.encode_name.lower(): field for field in msgspec.structs.fields(kind)}
    if missing := [field.encode_name for name, field in fields.items() if field.required and name not in header]:
        raise BadInput(f"{path} has no column {', '.join(missing)}; give a tab-separated file with a header row")
    for number, cells in rows:
        if len(cells) > 1:  # An editor may trim the tabs from a line's end.
            cells += [""] * (len(header) - len(cells))
        values = {
            field.encode_name: cell
            for name, cell in zip(header, cells, strict=False)
            if (field := fields.get(name)) and (field.required or cell not in _NO_VALUE)
        }
        try:
            yield msgspec.convert(values, kind, strict=False)
        except msgspec.ValidationError as error:
            raise BadInput(f"{path}, line {number}: {error}; mend that row") from None


def _unquoted(cell: str) -> str:
    """Quotes are never needed, so a lone one is text, and cannot swallow the rows after it."""
    cell = cell.strip()
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
