"""Clickstreams laid out on a map, with a surface, peaks and regions for each log."""

from functools import cached_property

import msgspec
import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold import skeleton
from geometry.manifold.embedding import embed, spaced
from geometry.manifold.surface import Surface, bandwidth
from peer.map.clickstreams import Clickstreams

_MOST_PEAKS = 10
_MOST_REGIONS = 100
_REGION_RADIUS = 0.04


class Peak(msgspec.Struct):
    """People left `query` by long jumps, the longest of them for `to`."""

    query: str
    to: str
    height: float
    jumps: int
    position: list[float]


class Region(msgspec.Struct):
    """A part of the map, named by its most clicked query."""

    label: str
    clicks: int
    position: list[float]


class Atlas:
    """One frame for all the logs in `paths`, so that their maps are aligned."""

    def __init__(self, paths: Clickstreams, dimensions: int = 2) -> None:
        self.paths = paths
        points = paths.vocabulary.vectors
        bones = skeleton.build(points, paths.places[paths.origins], paths.places[paths.origins + 1])
        self.place_positions = embed(points, bones, dimensions)
        self.positions: Floats = self.place_positions[paths.places]
        self.width = bandwidth(len(paths.clicks), dimensions)
        self.terrains = [Terrain(self, log) for log in range(int(paths.logs[-1]) + 1)]


class Terrain:
    """One log's part of an atlas."""

    def __init__(self, atlas: Atlas, log: int) -> None:
        self.atlas, self.paths = atlas, atlas.paths
        self.clicks: Ints = np.flatnonzero(self.paths.logs == log)
        self.origins: Ints = self.paths.origins[self.paths.logs[self.paths.origins] == log]
        self.jumps = self.paths.jumps(self.origins)
        self.surface = self.surface_of(self.jumps)

    def surface_of(self, jumps: Floats) -> Surface:
        return Surface.fit(self.atlas.positions[self.origins], jumps, self.atlas.width)

    @cached_property
    def peaks(self) -> list[Peak]:
        """The surface blurs neighbouring queries, so each query's height is sharpened by the jumps that left it."""
        queries, clicks = self.paths.queries, self.paths.clicks
        leaving = np.flatnonzero(queries[self.origins] != queries[self.origins + 1])
        leaving = leaving[np.argsort(-self.jumps[leaving], kind="stable")]
        _, firsts, groups, counts = np.unique(
            queries[self.origins[leaving]], return_index=True, return_inverse=True, return_counts=True
        )
        longest = self.origins[leaving[firsts]]
        spots = self.atlas.positions[longest]
        heights = (np.bincount(groups, self.jumps[leaving]) + self.surface.height(spots)) / (counts + 1)
        order = np.argsort(-heights, kind="stable")[: np.count_nonzero(heights > self.surface.level + 1e-6)]
        return [
            Peak(
                clicks[longest[i]].query,
                clicks[longest[i] + 1].query,
                round(float(heights[i]), 3),
                int(counts[i]),
                spots[i].round(4).tolist(),
            )
            for i in order[spaced(spots[order], self.atlas.width, _MOST_PEAKS)]
        ]

    @cached_property
    def regions(self) -> list[Region]:
        queries, positions = self.paths.queries[self.clicks], self.atlas.positions[self.clicks]
        counts = np.bincount(queries)
        middles = np.stack([np.bincount(queries, axis) / np.maximum(counts, 1) for axis in positions.T], axis=1)
        order = np.lexsort((np.linalg.norm(positions - middles[queries], axis=1), queries, -counts[queries]))
        typical = order[np.diff(queries[order], prepend=-1) != 0]
        centres = typical[spaced(positions[typical], _REGION_RADIUS, _MOST_REGIONS)]
        nearest, gaps = np.zeros(len(positions), int), np.full(len(positions), np.inf)
        for region, centre in enumerate(centres):
            gap = np.linalg.norm(positions - positions[centre], axis=1)
            nearest[gap < gaps] = region
            gaps = np.minimum(gap, gaps)
        return [
            Region(self.paths.clicks[self.clicks[centre]].query, int(size), positions[centre].round(4).tolist())
            for centre, size in zip(centres, np.bincount(nearest), strict=True)
        ]
