"""Reads whole columns of integers as arrays, with no Python object for each row."""

import sqlite3
from collections.abc import Sequence

import numpy as np

from geometry.arrays import Ints, Mask

_SPARSE = 8
"""Rows that lie this far apart are quicker looked up than scanned."""


def numbers(reader: sqlite3.Connection, column: str, rest: str, values: Sequence[object] = ()) -> Ints:
    (joined,) = reader.execute(f"SELECT group_concat({column}) {rest}", values).fetchone()
    return np.fromstring(joined or "", np.int64, sep=",")


def alive_on(reader: sqlite3.Connection, shelf: str, rows: Ints) -> Mask:
    """Which of these rows are documents on this shelf, and have not been shipped to a cluster."""
    span = int(rows.min()), int(rows.max())
    among, bounds = "BETWEEN ? AND ?", list[object](span)
    if span[1] - span[0] > _SPARSE * len(rows):
        among, bounds = "IN (SELECT value FROM json_each(?))", [str(rows.tolist())]
    living = f"FROM documents WHERE row {among} AND shelf = ? AND row NOT IN shipped"
    return np.isin(rows, numbers(reader, "row", living, (*bounds, shelf)))
