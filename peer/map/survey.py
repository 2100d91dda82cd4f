"""The figures of one or more logs, and the atlas that they come from."""

from collections.abc import Sequence
from functools import cached_property

import msgspec
import numpy as np

from geometry.arrays import Floats
from geometry.manifold.distance import root_mean_square
from geometry.manifold.refit import refit
from peer.map.atlas import Atlas, Peak, Region, Terrain
from peer.map.clickstreams import Clickstreams
from peer.map.logs import Log

LEAST_CLICKS = 10


class LogFigures(msgspec.Struct):
    """`refitted` is the roughness under a distance fitted to this same log, so it is optimistic."""

    name: str
    clicks: int
    users: int
    streams: int
    layers: int
    roughness: float | None
    refitted: float | None
    slope: float | None
    peaks: list[Peak]
    regions: list[Region]


class Figures(msgspec.Struct):
    """Over all the logs. Without `enough` clicks there is no map, and `message` says so."""

    clicks: int
    streams: int
    roughness: float | None = None
    enough: bool = True
    message: str = ""
    peaks: list[Peak] = []
    logs: list[LogFigures] = []


class Survey:
    def __init__(self, logs: Sequence[Log], language: str = "en") -> None:
        self.logs = logs
        self.paths = Clickstreams(*(log.clicks for log in logs), language=language)

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.paths)

    @cached_property
    def refitted_jumps(self) -> list[Floats]:
        clicks = self.paths.vectors()
        return [self.paths.jumps(each.origins, refit(clicks, each.origins)) for each in self.atlas.terrains]

    @cached_property
    def figures(self) -> Figures:
        clicks, streams = len(self.paths.clicks), len(np.unique(self.paths.streams))
        for log in self.logs:
            if len(log.clicks) < LEAST_CLICKS:
                has = f"{log.name} has {len(log.clicks)} of the {LEAST_CLICKS} clicks that a map needs"
                return Figures(clicks, streams, enough=False, message=f"Too little history to map: {has}.")
        logs = list(map(self._figures_of, self.logs, self.atlas.terrains, self.refitted_jumps))
        jumps = np.concatenate([terrain.jumps for terrain in self.atlas.terrains])
        peaks = sorted((peak for log in logs for peak in log.peaks), key=lambda peak: -peak.height)
        return Figures(clicks, streams, roughness(jumps), peaks=peaks, logs=logs)

    def _figures_of(self, log: Log, terrain: Terrain, refitted: Floats) -> LogFigures:
        return LogFigures(
            log.name,
            len(terrain.clicks),
            len(np.unique(self.paths.users[terrain.clicks])),
            len(terrain.clicks) - len(terrain.origins),
            int(self.paths.steps[terrain.clicks].max()) + 1,
            roughness(terrain.jumps),
            roughness(refitted),
            round(terrain.surface.slope(), 4) if len(terrain.jumps) else None,
            terrain.peaks,
            terrain.regions,
        )


def roughness(jumps: Floats) -> float | None:
    """The root mean square height: 0 if nobody ever moves, 1 if each click is as far as one picked at random."""
    return round(root_mean_square(jumps), 4) if len(jumps) else None
