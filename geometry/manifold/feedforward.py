"""Where a searcher goes next: along the geodesic, or where others went from the same spot."""

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold.surface import Surface

_FOCUS = 4
_STEPS_AHEAD = 3
_FADING = 0.5
_LANDMARKS = 3


def along_trails(cosines: Floats, streams: Ints) -> Floats:
    """A vote for each past click. Clicks like the searcher's vote for themselves and for the few that followed them."""
    closeness = cosines**_FOCUS
    votes = closeness.copy()
    for step in range(1, _STEPS_AHEAD + 1):
        votes[step:] += _FADING**step * closeness[:-step] * (streams[step:] == streams[:-step])
    return votes


def position_of(cosines: Floats, positions: Floats) -> Floats:
    """Where a new click lies on the map: among the points that it is most like."""
    landmarks = np.argsort(-cosines, kind="stable")[:_LANDMARKS]
    return np.asarray(np.average(positions[landmarks], axis=0, weights=cosines[landmarks] ** 8 + 1e-30))


def along_geodesic(surface: Surface, previous: Floats, now: Floats, positions: Floats) -> Floats:
    """How close each position is to the geodesic ahead of a searcher who moved from `previous` to `now`."""
    track = surface.ahead(previous[None], now[None])[:, 0]
    gaps = np.min([np.linalg.norm(positions - point, axis=1) for point in track], axis=0)
    return np.asarray(1 / (1 + gaps / surface.width))
