import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geometry.behaviour import reading
from geometry.behaviour.reading import PRIOR_DIRECTION, Habits

NAN = np.nan
NEW = Habits.of(np.empty((0, 10)))
measures = st.one_of(st.just(NAN), st.floats(0, 1e9))


def visit(dwell=NAN, depth=NAN, turns=NAN):
    return [dwell, depth, turns] + [NAN] * 7


def closeness(visits, habits=NEW):
    states = habits.standardise(np.array(visits))
    return reading.trace(states, PRIOR_DIRECTION) + reading.bonus(states)


@given(st.lists(st.floats(-3, 3), min_size=3, max_size=3))
def test_the_trace_is_that_of_the_state_and_the_projector(z):
    state, span = np.array([3 * 3**0.5, *z]), np.array([1, *PRIOR_DIRECTION])
    density, projector = np.outer(state, state) / (state @ state), np.outer(span, span) / (span @ span)
    assert reading.trace(np.array([z]), PRIOR_DIRECTION)[0] == pytest.approx(np.trace(density @ projector))


def test_a_longer_read_scores_higher():
    assert np.all(np.diff(closeness([visit(seconds) for seconds in (0, 2, 10, 30, 90, 300)])) > 0)


@given(st.lists(measures, min_size=10, max_size=10), st.integers(3, 9), st.floats(1, 1e9))
def test_an_action_never_lowers_a_visit_measured_by_time(features, action, amount):
    features[1:3] = NAN, NAN
    acted = [*features[:action], amount, *features[action + 1 :]]
    without, with_it = closeness([features, acted])
    assert 0 <= without <= with_it <= 1.5


def test_opening_in_another_application_is_not_a_glance():
    glance, elsewhere = closeness([visit(1), [*visit(1)[:9], 1]])
    assert glance < 0.3 and elsewhere > 0.5


def test_a_slow_reader_is_judged_by_their_own_habits():
    slow = Habits.of(np.array([visit(300)] * 100))
    assert closeness([visit(60)], slow)[0] < 0.5 < closeness([visit(60)])[0]


def test_the_direction_follows_display_time_even_where_another_axis_varies_more():
    states = np.random.default_rng(0).normal(size=(5000, 3)) * [1, 0.1, 3]
    assert reading.direction(states, np.ones(5000))[0] > 0.99


@given(st.lists(st.integers(-(2**63), 2**63), max_size=5))
def test_any_travelling_model_gives_an_oriented_unit_vector(steps):
    model = reading.from_coarse(steps)
    assert model[0] > 0 and np.linalg.norm(model) == pytest.approx(1)
