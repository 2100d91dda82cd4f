"""The arithmetic of a cell: adding a vote, releasing it once enough members hide it, and reading the sums."""

import random
import time
from collections.abc import Mapping, Sequence
from operator import itemgetter

import numpy as np

from geometry.arrays import Ints, run_starts
from geometry.behaviour.places import Evidence, expected_opens
from geometry.behaviour.reading import CLIP, TRACED
from protocol.behaviour import FEATURES, UNIT, Cell, Vote
from protocol.search import RERANK_DEPTH
from storage.ledgers import Sums

HALF_LIFE_MONTHS = 6
KEPT_MONTHS = 36

# A cell's sums are rows of 32-bit integers, one for each month.
MONTH, SHOWN, OPENED, EXPECTED = range(4)
COUNTS = slice(4, 4 + len(FEATURES))
TOTALS = slice(COUNTS.stop, COUNTS.stop + len(FEATURES))
WIDTH = TOTALS.stop
ROW_BYTES = 4 * WIDTH

_MOST_EXPECTED, _LEAST_EXPECTED = (round(UNIT * expected_opens(place)) for place in (1, RERANK_DEPTH))


def this_month() -> int:
    now = time.gmtime()
    return 12 * now.tm_year + now.tm_mon - 1


def rows_of(sums: bytes) -> Ints:
    return np.frombuffer(sums, "<i4").reshape(-1, WIDTH)


def _plus(sums: bytes, row: Ints) -> bytes:
    rows = rows_of(sums).copy()
    if len(rows) and rows[-1, MONTH] >= row[MONTH]:
        rows[-1, SHOWN:] += row[SHOWN:]
        return rows.tobytes()
    kept: Ints = rows[rows[:, MONTH] > row[MONTH] - KEPT_MONTHS]
    return kept.tobytes() + row.tobytes()


def _clipped(vote: Vote, month: int, *, shown: bool, opened: bool) -> Ints:
    """The vote as a row, within what an honest peer could have sent."""
    row = np.zeros(WIDTH, "<i4")
    row[MONTH] = month
    if shown:
        row[SHOWN], row[EXPECTED] = 1, min(max(vote.expected, _LEAST_EXPECTED), _MOST_EXPECTED)
    if opened and vote.features is not None:
        row[OPENED] = 1
        for column, name in enumerate(FEATURES):
            if name in vote.features:
                low, high = (-CLIP * UNIT, CLIP * UNIT) if column < TRACED else (0, UNIT)
                row[COUNTS.start + column], row[TOTALS.start + column] = 1, min(max(vote.features[name], low), high)
    return row


def add(cell: Cell, elsewhere: Sequence[Cell], vote: Vote, tag: int, month: int, quorum: int) -> None:
    """Count a vote in `cell`, given the same cell in other ledgers.

    A member weighs one showing and one open, and may add them again only when those have decayed by half.
    """
    everywhere = [cell, *elsewhere]
    counted, had_opened = divmod(max(each.voters.get(tag, 0) for each in everywhere), 2)
    shown = month - counted >= HALF_LIFE_MONTHS
    opened = vote.features is not None and (shown or not had_opened)
    if shown or opened:
        cell.voters[tag] = 2 * (month if shown else counted) + opened
        cell.held = _plus(cell.held, _clipped(vote, month, shown=shown, opened=opened))
        cell.stamp = random.getrandbits(63)
    if tag not in cell.waiting:
        cell.waiting.append(tag)

    released = {stamp for each in everywhere for stamp in each.vouches}
    unreleased = [other for other in elsewhere if other.held and other.stamp not in released]
    if len({*cell.waiting, *(tag for other in unreleased for tag in other.waiting)}) >= quorum:
        for row in rows_of(cell.held):
            cell.used = _plus(cell.used, row)
        cell.held, cell.waiting = b"", []
        cell.vouches += [other.stamp for other in unreleased]


def evidence(
    cells: Sequence[Sums], weights: Mapping[int, float], places: Mapping[str, int], size: int, month: int
) -> Evidence | None:
    """The released sums of `size` candidates, decayed, weighted by key, and pooled over ledgers and copies."""
    released = {stamp for cell in cells for stamp in cell[5]}
    usable = [
        (places[document], weights[key], sums)
        for key, document, used, held, stamp, _ in cells
        if (sums := used + held if stamp in released else used)
    ]
    if not usable:
        return None
    owners, shares, blobs = zip(*sorted(usable, key=itemgetter(0)), strict=True)
    months = [len(blob) // ROW_BYTES for blob in blobs]
    rows, row_owners = rows_of(b"".join(blobs)), np.repeat(owners, months)
    decay = 0.5 ** (np.maximum(month - rows[:, MONTH], 0) / HALF_LIFE_MONTHS)
    starts = run_starts(row_owners)
    totals = np.zeros((size, WIDTH))
    totals[row_owners[starts]] = np.add.reduceat(rows * (decay * np.repeat(shares, months))[:, None], starts)
    return Evidence(totals[:, OPENED], totals[:, EXPECTED] / UNIT, totals[:, COUNTS], totals[:, TOTALS] / UNIT)
