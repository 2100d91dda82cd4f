"""What the page draws of one log. Its size is bounded, however long the log is."""

import msgspec
import numpy as np

from geometry.arrays import Floats, Ints, offsets_of
from geometry.manifold.embedding import cells
from peer.map.atlas import Terrain

_MOST_CLICKS = 2000
_MOST_STREAMS = 300
_MOST_STEPS = 60
_AXIS = np.linspace(-0.08, 1.08, 141)


class Point(msgspec.Struct):
    """`jump` is the way to the stream's next click."""

    x: float
    y: float
    query: str
    title: str
    jump: float | None


class Stream(msgspec.Struct):
    """`ahead` is the geodesic that carries on from the last point."""

    time: float
    points: list[Point]
    ahead: list[list[float]]


class Drawing(msgspec.Struct):
    """Heights lie on the grid `axis` × `axis`. `cells` has each layer's triangles, as numbers of streams."""

    axis: list[float]
    heights: list[list[float]]
    refitted_heights: list[list[float]]
    streams: list[Stream]
    cells: list[list[list[int]]]


def draw(terrain: Terrain, refitted_jumps: Floats) -> Drawing:
    paths, positions = terrain.paths, terrain.atlas.positions
    firsts, sizes = _shown_streams(terrain)
    jumps = dict(zip(terrain.origins.tolist(), terrain.jumps.round(2).tolist(), strict=True))

    def point(click: int) -> Point:
        x, y = positions[click].round(4).tolist()
        return Point(x, y, paths.clicks[click].query, paths.clicks[click].title, jumps.get(click))

    lasts = firsts + sizes - 1
    ahead = terrain.surface.ahead(positions[np.maximum(firsts, lasts - 1)], positions[lasts]).swapaxes(0, 1)
    streams = [
        Stream(paths.clicks[first].time, [point(first + step) for step in range(size)], track.round(4).tolist())
        for first, size, track in zip(firsts.tolist(), sizes.tolist(), ahead, strict=True)
    ]
    layers = [np.flatnonzero(sizes > step) for step in range(sizes.max())]
    triangles = [layer[cells(positions[firsts[layer] + step])].tolist() for step, layer in enumerate(layers)]

    grid = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1).reshape(-1, 2)
    land = _land(grid, positions[terrain.clicks], min(max(terrain.atlas.width, 0.016), 0.03))
    heights, refitted = (
        (np.maximum(surface.height(grid), 0.1) * land).reshape(len(_AXIS), -1).round(3).tolist()
        for surface in (terrain.surface, terrain.surface_of(refitted_jumps))
    )
    return Drawing(_AXIS.round(4).tolist(), heights, refitted, streams, triangles)


def _shown_streams(terrain: Terrain) -> tuple[Ints, Ints]:
    """The first click and the length of each stream that is drawn: one through each peak, then the latest."""
    paths = terrain.paths
    starts = np.flatnonzero(paths.steps[terrain.clicks] == 0)
    firsts = terrain.clicks[starts]
    sizes = np.minimum(np.diff(starts, append=len(terrain.clicks)), _MOST_STEPS)
    wanted = {(peak.query, peak.to) for peak in terrain.peaks}
    through_peak = {
        jump: paths.streams[origin] - paths.streams[firsts[0]]
        for origin in terrain.origins.tolist()
        if (jump := (paths.clicks[origin].query, paths.clicks[origin + 1].query)) in wanted
    }
    times = np.array([paths.clicks[first].time for first in firsts])
    order = np.lexsort((-times, ~np.isin(np.arange(len(firsts)), list(through_peak.values()))))[:_MOST_STREAMS]
    shown = order[offsets_of(sizes[order])[1:] <= _MOST_CLICKS]
    shown = shown[np.argsort(-times[shown], kind="stable")]
    return firsts[shown], sizes[shown]


def _land(grid: Floats, clicks: Floats, width: float) -> Floats:
    """1 around clicks, sinking to 0 where nobody has been and the surface is only a guess."""
    from scipy.spatial import KDTree

    gaps = KDTree(np.unique(clicks.round(3), axis=0)).query(grid)[0]
    inland = np.clip((2.4 - gaps / width) / 1.7, 0, 1)
    return np.asarray(inland**2 * (3 - 2 * inland))
