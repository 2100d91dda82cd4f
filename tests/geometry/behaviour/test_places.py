import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from geometry.behaviour import places, reading

EXPECTED = np.array([places.expected_opens(place) for place in range(1, 41)])


def lifts_of(opened, shown, dwell=0.0):
    counts = np.outer(opened, np.ones(10))
    sums = np.zeros((40, 10))
    sums[:, :3] = counts[:, :3] * np.reshape(dwell, (-1, 1))
    evidence = places.Evidence(np.array(opened, float), EXPECTED * shown, counts, sums)
    traces = reading.trace(evidence.states(), reading.PRIOR_DIRECTION)
    return places.group_lifts(evidence, places.engagement(evidence, traces))


def test_no_evidence_means_the_text_order():
    assert not lifts_of(np.zeros(40), 0).any()


def test_results_that_nobody_opens_stay_near_their_places():
    assert places.order(lifts_of(np.zeros(40), 9 * (np.arange(40) < 10)))[:6] == list(range(6))


def test_more_evidence_moves_more():
    lifts = [lifts_of(members * (np.arange(40) == 7), members)[7] for members in (1, 3, 30)]
    assert 0 < lifts[0] < lifts[1] < lifts[2] <= places.MAX_LIFT


def test_being_first_does_not_keep_a_result_first():
    opened = 100 * EXPECTED
    opened[5] *= 1.3
    assert opened.argmax() == 0 and places.order(lifts_of(opened, 100))[0] == 5


@given(st.lists(st.floats(), min_size=40, max_size=40), st.sets(st.integers(20, 39)))
def test_no_tentative_lift_brings_a_far_result_to_the_top_three(lifts, tentative):
    ranked = places.order(np.array(lifts), tentative)
    assert sorted(ranked) == list(range(40)) and not tentative & set(ranked[:3])


def test_one_reader_cannot_bring_a_far_result_to_the_first_page():
    assert 10 <= places.order(lifts_of(np.arange(40) == 39, np.arange(40) == 39, 3)).index(39) < 39


def test_wild_lifts_from_another_node_are_bounded():
    lifts = np.zeros(1000)
    lifts[[1, 999]] = np.nan, np.inf
    assert places.order(lifts)[:3] == [0, 1, 2]
