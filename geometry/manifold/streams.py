"""Cuts a log into clickstreams, and stacks their clicks in layers by step."""

import numpy as np

from geometry.arrays import Floats, Ints, Mask, run_starts
from geometry.manifold.distance import Vectors

PAUSE_SECONDS = 30 * 60
RELATED = 0.1
"""The cosine from which two searches are about the same thing."""
LONGEST_DETOUR = 3
"""Someone who is back on their subject after at most this many searches never left the stream."""


def cut(users: Ints, times: Floats, queries: Ints, clicks: Vectors) -> Ints:
    """The stream of each click. Clicks are ordered by user, then by time."""
    new_sitting = _changes(users)
    new_sitting[1:] |= np.diff(times) > PAUSE_SECONDS
    new_search = new_sitting | _changes(queries)
    firsts = np.flatnonzero(new_search)
    searches = clicks.pooled(np.cumsum(new_search) - 1)
    sittings = np.cumsum(new_sitting)[firsts]

    bridged = np.zeros(len(firsts), bool)
    for span in range(1, LONGEST_DETOUR + 2):
        starts = np.flatnonzero(sittings[span:] == sittings[:-span])
        starts = starts[searches.cosines(starts, starts + span) >= RELATED]
        for step in range(1, span + 1):
            bridged[starts + step] = True

    new_stream = np.zeros(len(users), bool)
    new_stream[firsts[~bridged]] = True
    return np.asarray(np.cumsum(new_stream) - 1)


def layers(streams: Ints) -> Ints:
    """The step of each click within its stream, from 0. This is the map's time."""
    firsts = run_starts(streams)
    return np.arange(len(streams)) - np.repeat(firsts, np.diff(firsts, append=len(streams)))


def departures(streams: Ints) -> Ints:
    """The clicks that another one follows in the same stream."""
    return np.flatnonzero(streams[1:] == streams[:-1])


def _changes(values: Ints) -> Mask:
    changed = np.zeros(len(values), bool)
    changed[run_starts(values)] = True
    return changed
