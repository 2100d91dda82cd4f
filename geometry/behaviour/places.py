"""How evidence moves a result.

Place p, counted from 1, is worth -ln p. So a lift of ln 2 makes a result as good as one at half its place.
"""

from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.behaviour.reading import TRACED, bonus

MAX_LIFT = 5.0

FIRST_OPENED = 0.4
ATTENTION_DECAY = 0.3
TEXT_DECAY = 0.4
LASTING_TEXT = 0.3
PRIOR_OPENS = 2.0
PRIOR_PAGE_OPENS = 3.0
PRIOR_READINGS = 0.5
READING_WEIGHT = 1.6

_MAX_OWN_LIFT = 3.0
_INDIFFERENT = 0.45
_STEEPNESS = 5.0

_PODIUM = 3
_FAR = 20
_WITNESSES = 2.5


class Evidence(NamedTuple):
    """The group's sums, with a row for each candidate in text order and a column for each feature."""

    opened: Floats
    expected: Floats
    counts: Floats
    sums: Floats

    def states(self) -> Floats:
        """Each candidate's mean visit, shrunk towards a usual one."""
        return self.sums / (self.opened[:, None] + PRIOR_READINGS)


def expected_opens(place: int) -> float:
    """How often a result is opened merely for being shown at this place."""
    return float(FIRST_OPENED / place**ATTENTION_DECAY)


def worth(size: int) -> Floats:
    return -np.log(np.arange(1, size + 1))


def order(lifts: Floats) -> Ints:
    """Best first. Lifts may come from another node, so they are bounded here."""
    bounded = np.clip(np.where(np.isnan(lifts), 0, lifts), -MAX_LIFT, MAX_LIFT)
    return np.argsort(-(worth(len(lifts)) + bounded), kind="stable")


def own_lifts(closeness: Floats) -> Floats:
    """P/P: a close reading lifts a result and a glance lowers it."""
    return _MAX_OWN_LIFT * np.tanh(_STEEPNESS * (closeness - _INDIFFERENT))


def engagement(evidence: Evidence, traces: Floats) -> Floats:
    """What one open of each candidate counts for. Reading has its full say only if every feature was measured."""
    measured = evidence.counts[:, :TRACED].sum(axis=1) / (TRACED * np.maximum(evidence.opened, 1e-9))
    read: Floats = np.maximum(1 + READING_WEIGHT * measured * (2 * traces - 1), 0.1)
    return read + 2 * bonus(evidence.states())


def due_opens(evidence: Evidence) -> Floats:
    """The opens expected from position, scaled to how readily this group opens these results at all."""
    readiness = (evidence.opened.sum() + PRIOR_PAGE_OPENS) / (evidence.expected.sum() + PRIOR_PAGE_OPENS)
    due: Floats = evidence.expected * readiness
    return due


def group_lifts(evidence: Evidence, engaged: Floats) -> Floats:
    """Engaged opens over the opens that were due, shrunk to what the text order predicts."""
    predicted = np.exp((1 - LASTING_TEXT) * TEXT_DECAY * worth(len(engaged)))
    gain = (evidence.opened * engaged / predicted + PRIOR_OPENS) / (due_opens(evidence) + PRIOR_OPENS)
    return _guarded(np.clip(np.log(gain) / TEXT_DECAY, -MAX_LIFT, MAX_LIFT), evidence.opened)


def _guarded(lifts: Floats, opened: Floats) -> Floats:
    """A result from far down stays off the podium until several members have opened it. Each counts once in a cell."""
    places = worth(len(lifts))
    unproven = (np.arange(len(lifts)) >= _FAR) & (opened < _WITNESSES)
    if not unproven.any():
        return lifts
    podium = np.sort((places + lifts)[~unproven])[-_PODIUM]
    return np.where(unproven, np.minimum(lifts, podium - places - 1e-6), lifts)
