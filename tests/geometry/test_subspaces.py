import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geometry.subspaces import Subspace, joined, on_arc, one_hot, unit


def rows(seed, count, width=12):
    return unit(np.random.default_rng(seed).normal(size=(count, width)))


@given(st.integers(0, 1000), st.integers(1, 20), st.sampled_from([None, 1, 3]))
def test_axes_are_orthonormal_and_traces_are_probabilities(seed, count, rank):
    model = Subspace.of(rows(seed, count), np.random.default_rng(seed).random(count) * 3, rank)
    assert len(model.weights) <= (rank or count)
    assert model.axes.T @ model.axes == pytest.approx(np.eye(len(model.weights)), abs=1e-6)
    assert ((model.weights > 0) & (model.weights <= 1)).all()
    assert (model.trace(rows(seed + 1, 30)) >= 0).all()


def test_the_trace_is_that_of_the_matrices_written_out():
    examples, weights, states = np.linalg.qr(rows(0, 12))[0][:3], np.array([1, 0.5, 0.2]), rows(1, 5)
    density = sum(weight * np.outer(x, x) for weight, x in zip(weights, examples, strict=True))
    expected = [np.trace(np.outer(state, state) @ density) for state in states]
    assert Subspace.of(examples, weights).trace(states) == pytest.approx(expected)


def test_copies_share_one_vote():
    copied, single = np.eye(2)
    model = Subspace.of(np.array([copied] * 9 + [single]), np.ones(10))
    assert model.trace(np.eye(2)) == pytest.approx([1, 1])


def test_faint_evidence_makes_a_faint_model():
    assert Subspace.of(np.eye(2)[:1], np.array([0.04])).trace(np.eye(2)) == pytest.approx([0.04, 0])


def test_a_tie_at_the_cut_favours_nobody():
    assert not Subspace.of(np.eye(6), np.ones(6), rank=3).trace(np.eye(6)).any()


def test_no_examples_support_nothing():
    assert not Subspace.of(np.zeros((0, 3)), np.zeros(0)).trace(np.eye(3)).any()


def test_categories_and_quantities_join_into_unit_states():
    states = joined([one_hot(["a", "b", "a", ""]), on_arc(np.array([0, 0, 1, 0]))], [3, 1])
    assert states @ states[0] == pytest.approx([1, 0.25, 0.75, 0.25])
