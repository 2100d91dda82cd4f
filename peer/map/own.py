"""The map of the user's own history, as the rest of the peer sees it. Heavy work runs off the event loop."""

import asyncio
import time
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from geometry.manifold.refit import refit
from peer.behaviour.behaviour import Behaviour
from peer.behaviour.history import History
from peer.map.clicks import Click
from peer.map.clickstreams import Clickstreams
from peer.map.guide import BEST, Guide, Predictor, Suggestions
from peer.map.logs import Log
from peer.map.page import Page, map_page
from peer.map.survey import LEAST_CLICKS, Figures, Survey, roughness
from peer.map.weights import TermWeights
from protocol.errors import BadInput

_MAPPED_CLICKS = 100_000
_GUIDING_CLICKS = 3000
_WORDS_SHOWN = 8
_SETTING = "refitted_distance"


class Distance(msgspec.Struct):
    """Whether the refitted distance is applied, the roughness without and with it, and the words that it moves most."""

    applied: bool = False
    terms: int = 0
    before: float | None = None
    after: float | None = None
    raised: list[str] = []
    lowered: list[str] = []


@dataclass
class _Derived:
    clicks: list[Click] = field(default_factory=list)
    guide: Guide | None = None
    distance: Distance = field(default_factory=Distance)
    weights: TermWeights = field(default_factory=TermWeights)


async def stored_log(folder: Path) -> Log:
    """The history in a peer's folder, whether that peer is running or not."""
    if not (folder / "visits.db").exists():
        return own_log(History())
    behaviour = await Behaviour.open(folder, is_shared=lambda _: False)
    await behaviour.close()
    return own_log(behaviour.history)


def own_log(history: History, limit: int = _MAPPED_CLICKS) -> Log:
    clicks = [
        Click("", visit.time, report.query, visit.id, f"{visit.title}\n{visit.snippet}")
        for report, visit in reversed(history.latest(limit))
    ]
    return Log("Your history", clicks)


class OwnMap:
    """Only the choice to apply the distance is stored. All else is derived from the history, and held in memory.

    Erasing any visit replaces the `History` object, and everything derived from the old one goes with it.
    """

    def __init__(self, behaviour: Behaviour, language: str = "en") -> None:
        self.language = language
        self._behaviour = behaviour
        self._derived: WeakKeyDictionary[History, _Derived] = WeakKeyDictionary()
        self._applied = bool(behaviour.visits.setting(_SETTING, 0))
        self._guiding, self._mapping, self._fitting = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
        self._restoring: asyncio.Task[Distance] | None = None

    @property
    def _current(self) -> _Derived:
        return self._derived.setdefault(self._behaviour.history, _Derived())

    async def figures(self) -> Figures:
        async with self._mapping:
            log = own_log(self._behaviour.history)
            return await asyncio.to_thread(lambda: Survey([log], self.language).figures)

    async def page(self) -> Page:
        async with self._mapping:
            log = own_log(self._behaviour.history)
            return await asyncio.to_thread(lambda: map_page(Survey([log], self.language), in_app=True))

    async def where_next(self, query: str, limit: int = 5, predictor: Predictor = BEST) -> Suggestions:
        async with self._guiding:
            derived, clicks = self._current, own_log(self._behaviour.history, _GUIDING_CLICKS).clicks
            if not derived.guide or derived.clicks != clicks:
                paths = await asyncio.to_thread(Clickstreams, clicks, language=self.language)
                derived.clicks, derived.guide = clicks, Guide(paths)
            return await asyncio.to_thread(derived.guide.suggest, query, time.time(), limit, predictor)

    def term_weights(self) -> TermWeights:
        """For content feedback. After a restart or an erasure they are fitted again, and no search waits for that."""
        if self._applied and not self._current.distance.applied and (not self._restoring or self._restoring.done()):
            self._restoring = asyncio.create_task(self.distance())
        return self._current.weights

    async def distance(self) -> Distance:
        async with self._fitting:
            if self._applied and not self._current.distance.applied:
                await self._refit()
            return self._current.distance

    async def apply_distance(self) -> Distance:
        async with self._fitting:
            if not await self._refit():
                raise BadInput(f"there is too little history to refit the distance; open {LEAST_CLICKS} results first")
            return self._current.distance

    async def withdraw_distance(self) -> Distance:
        async with self._fitting:
            await self._remember(applied=False)
            self._current.distance, self._current.weights = Distance(), TermWeights()
            return Distance()

    async def _refit(self) -> bool:
        derived, log = self._current, own_log(self._behaviour.history)
        derived.distance, derived.weights = await asyncio.to_thread(_fitted, log.clicks, self.language)
        await self._remember(applied=derived.distance.applied)
        return derived.distance.applied

    async def _remember(self, *, applied: bool) -> None:
        if applied != self._applied:
            await self._behaviour.visits.set(_SETTING, applied)
            self._applied = applied


def _fitted(clicks: list[Click], language: str) -> tuple[Distance, TermWeights]:
    paths = Clickstreams(clicks, language=language)
    if len(clicks) < LEAST_CLICKS or not len(paths.origins):
        return Distance(), TermWeights()
    weights, words = refit(paths.vectors(), paths.origins), paths.vocabulary.words
    moved = np.flatnonzero(np.abs(weights - 1) > 0.01)
    ranked = [column for column in moved[np.argsort(-weights[moved])] if words[column]]
    distance = Distance(
        applied=True,
        terms=len(moved),
        before=roughness(paths.jumps(paths.origins)),
        after=roughness(paths.jumps(paths.origins, weights)),
        raised=[words[column] for column in ranked[:_WORDS_SHOWN] if weights[column] > 1],
        lowered=[words[column] for column in ranked[::-1][:_WORDS_SHOWN] if weights[column] < 1],
    )
    return distance, TermWeights.sorting(paths.vocabulary.terms[moved], weights[moved])
