"""How evidence moves a result.

Place p, counted from 1, is worth -ln p. So a lift of ln 2 makes a result as good as one at half its place.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats
from geometry.behaviour.reading import TRACED, bonus

MAX_LIFT = 5.0
PASSED_OVER = -1.0

# Powers of the place: opens fall by the first for want of attention, and by the second for want of relevance.
_ATTENTION_DECAY = 0.3
_RELEVANCE_DECAY = 0.4
_FIRST_OPENED = 0.4
_PRIOR_OPENS = 1.5
_PRIOR_READINGS = 0.5
_READING_WEIGHT = 1.3
# 2.5 would let evidence wash the text order out entirely. This leaves it a fifth of its say.
_GAIN_TO_LIFT = 2.0
_MAX_LIFT_AN_OPEN = 1.0

_MAX_OWN_LIFT = 3.0
_INDIFFERENT = 0.45
_STEEPNESS = 5.0

_PODIUM = 3
_FAR = 20


class Evidence(NamedTuple):
    """The group's sums, with a row for each candidate in text order and a column for each feature."""

    opened: Floats
    expected: Floats
    counts: Floats
    sums: Floats

    def states(self) -> Floats:
        """Each candidate's mean visit, shrunk towards a usual one."""
        return self.sums / (self.opened[:, None] + _PRIOR_READINGS)


def expected_opens(place: int) -> float:
    """How often a result is opened merely for being shown at this place."""
    return float(_FIRST_OPENED / place**_ATTENTION_DECAY)


def worth(size: int) -> Floats:
    return -np.log(np.arange(1, size + 1))


def order(lifts: Floats, tentative: Collection[int] = ()) -> list[int]:
    """Best first. Lifts may come from another node, so they are bounded here.

    A result from far down whose lift is `tentative` stays off the podium, whatever the lift.
    """
    bounded = np.clip(np.where(np.isnan(lifts), 0, lifts), -MAX_LIFT, MAX_LIFT)
    ranked: list[int] = np.argsort(-(worth(len(lifts)) + bounded), kind="stable").tolist()
    podium = [place for place in ranked if place < _FAR or place not in tentative][:_PODIUM]
    return podium + [place for place in ranked if place not in podium]


def own_lifts(closeness: Floats) -> Floats:
    """P/P: a close reading lifts a result and a glance lowers it, but by less, since an answer may be found at once."""
    return np.clip(_MAX_OWN_LIFT * np.tanh(_STEEPNESS * (closeness - _INDIFFERENT)), -_MAX_OWN_LIFT / 2, None)


def engagement(evidence: Evidence, traces: Floats) -> Floats:
    """What one open of each candidate counts for. Reading has its full say only if every feature was measured."""
    measured = evidence.counts[:, :TRACED].sum(axis=1) / (TRACED * np.maximum(evidence.opened, 1e-9))
    read: Floats = np.maximum(1 + _READING_WEIGHT * measured * (2 * traces - 1), 0.1)
    states = evidence.states()
    # An open hardly counts where readers as a rule leave at once.
    stayed: Floats = np.interp(states[:, 0], (-1.0, -0.5), (0.25, 1.0))
    return read * stayed + 2 * bonus(states)


def due_opens(evidence: Evidence) -> Floats:
    """The opens expected from position, scaled to how readily this group opens these results at all."""
    readiness = (evidence.opened.sum() + 1) / (evidence.expected.sum() + 1)
    due: Floats = evidence.expected * readiness
    return due


def group_lifts(evidence: Evidence, engaged: Floats) -> Floats:
    """Engaged opens over the opens that were due, shrunk to what the text order predicts."""
    predicted = np.exp(_RELEVANCE_DECAY * worth(len(engaged)))
    gain = (evidence.opened * engaged / predicted + _PRIOR_OPENS) / (due_opens(evidence) + _PRIOR_OPENS)
    ceilings = np.minimum(_MAX_LIFT_AN_OPEN * evidence.opened, MAX_LIFT)
    lifts: Floats = np.clip(_GAIN_TO_LIFT * np.log(gain), -MAX_LIFT, ceilings)
    return lifts
