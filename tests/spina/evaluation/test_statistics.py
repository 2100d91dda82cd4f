import numpy as np
import pytest

from spina.evaluation.statistics import interval, paired_p

VALUES = np.random.default_rng(1).normal(size=400)


def test_the_interval_matches_the_normal_one():
    mean, low, high = interval(VALUES)
    assert low < mean < high and high - low == pytest.approx(2 * 1.96 * VALUES.std() / 20, rel=0.1)


def test_repeats_within_a_group_add_no_confidence():
    assert interval(np.repeat(VALUES, 5), np.repeat(range(400), 5).tolist()) == pytest.approx(interval(VALUES))


def test_the_paired_test_agrees_with_counting_by_hand():
    assert paired_p([1, 1, 1], [0, 0, 0]) == pytest.approx(2 / 8, abs=0.03)
    assert paired_p(VALUES, VALUES) == 1
    assert paired_p(VALUES + 0.01, VALUES) < 0.001
