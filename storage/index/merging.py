"""Decides which segments to merge. Each search visits every segment, and each merge rewrites what it takes."""

from collections.abc import Sequence

from storage.index.segment import Segment

LARGEST = 16_000_000
"""Word positions in a merged segment. Merging takes about 50 bytes of a worker's memory for each."""

_TINY = 20_000
_DEAD_SHARE = 0.25


def next_merge(segments: Sequence[Segment], *, purge: bool = False) -> list[Segment]:
    """Leaves each segment over twice the size of all smaller ones. `purge` leaves no deleted document behind."""
    chosen: list[Segment] = []
    smaller: list[Segment] = []
    total = 0
    for segment in sorted(segments, key=_size):
        if total + _size(segment) > LARGEST:
            break
        smaller.append(segment)
        if len(smaller) > 1 and _size(segment) <= max(2 * total, _TINY):
            chosen = smaller.copy()
        total += _size(segment)
    tolerated = 0.0 if purge else _DEAD_SHARE
    return chosen or [segment for segment in segments if _dead_share(segment) > tolerated][:1]


def _dead_share(segment: Segment) -> float:
    return 1 - segment.summary.documents / len(segment.rows)


def _size(segment: Segment) -> int:
    return round(int(segment.starts[-1]) * (1 - _dead_share(segment)))
