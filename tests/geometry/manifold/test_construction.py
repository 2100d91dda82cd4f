import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad

from geometry.manifold import skeleton, streams
from geometry.manifold.distance import Vectors, distance, root_mean_square, scale
from geometry.manifold.embedding import cells, embed
from geometry.manifold.refit import MOST_WEIGHT, objective, refit

NONE = np.zeros(0, int)


def sparse(matrix):
    rows, columns = np.nonzero(matrix)
    return Vectors.of(*matrix.shape, rows, columns, matrix[rows, columns]).unit()


def subjects(count, each, seed=0):
    """Rows that draw on ten words of their subject's own, and a little on 40 words that all share."""
    random = np.random.default_rng(seed)
    own = np.kron(np.eye(count), np.ones((each, 10))) * random.random((count * each, count * 10)) ** 3
    matrix = np.c_[own, (random.random((count * each, 40)) < 0.1) * 0.3]
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


@given(st.integers(0, 10_000))
def test_distance_is_the_arc_and_obeys_the_triangle_inequality(seed):
    matrix = np.random.default_rng(seed).random((3, 6)) ** 4
    these, those = np.array([0, 1, 0]), np.array([1, 2, 2])
    cosines = sparse(matrix).cosines(these, those)
    matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
    assert cosines == pytest.approx((matrix[these] * matrix[those]).sum(axis=1), abs=1e-5)
    first, second, direct = distance(cosines)
    assert direct <= first + second + 1e-3


@pytest.mark.parametrize(
    ("about", "users", "minutes", "expected"),
    [
        ([0, 0, 1, 1], [0, 0, 0, 0], [0, 1, 2, 3], [0, 0, 1, 1]),
        ([0, 0, 0, 0], [0, 0, 1, 1], [0, 1, 2, 3], [0, 0, 1, 1]),
        ([0, 0, 0, 0], [0, 0, 0, 0], [0, 29, 60, 61], [0, 0, 1, 1]),
        ([0, 1, 2, 0], [0, 0, 0, 0], [0, 1, 2, 3], [0, 0, 0, 0]),
    ],
    ids=["meaning", "user", "time", "not on a detour"],
)
def test_streams_are_cut(about, users, minutes, expected):
    cut = streams.cut(np.array(users), 60.0 * np.array(minutes), np.arange(4), sparse(np.eye(3)[about]))
    assert cut.tolist() == expected


def test_layers_count_steps_within_a_stream():
    assert streams.layers(np.array([0, 0, 0, 1, 2, 2])).tolist() == [0, 1, 2, 0, 0, 1]


def test_the_skeleton_finds_nearly_all_the_true_nearest_neighbours():
    matrix = subjects(20, 50)
    bones = skeleton.nearest(sparse(matrix))
    truth = (matrix @ matrix.T - np.eye(len(matrix))).argmax(axis=1)
    assert np.count_nonzero(truth[bones.these] == bones.those) > 0.95 * len(matrix)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_subjects_stay_together_on_the_map(dimensions):
    points = sparse(subjects(10, 30))
    positions = embed(points, skeleton.build(points, NONE, NONE), dimensions)
    gaps = np.linalg.norm(positions[:, None] - positions, axis=2) + 9 * np.eye(300)
    assert positions.shape == (300, dimensions)
    assert np.mean(gaps.argmin(axis=1) // 30 == np.arange(300) // 30) > 0.95


def test_cells_tile_a_layer_and_a_flat_layer_has_none():
    square = np.array([[0, 0], [1, 0], [0, 1], [1, 1], [0.4, 0.5], [0.4, 0.5]])
    corners = square[cells(square)]
    assert np.abs(np.linalg.det(corners[:, 1:] - corners[:, :1])).sum() / 2 == pytest.approx(1)
    assert len(cells(square[:2])) == len(cells(np.array([[0.0, 0], [1, 1], [2, 2]]))) == 0


def test_the_refits_gradient_is_that_of_its_loss():
    loss = objective(sparse(subjects(3, 10)))
    logs = np.random.default_rng(0).normal(0, 0.3, 70)
    error = check_grad(lambda x: loss(x)[0], lambda x: loss(x)[1], logs, epsilon=1e-6)
    assert error < 1e-2 * np.linalg.norm(loss(logs)[1])


def test_refitting_shortens_unseen_jumps_without_drawing_everything_together():
    origins, rows = streams.departures(np.arange(300) // 30), np.arange(300)
    weights = refit(sparse(subjects(10, 30)), origins)
    before = sparse(subjects(10, 30, seed=1))
    after = before.unit(weights)
    jumps = [root_mean_square(distance(each.cosines(origins, origins + 1))) for each in (before, after)]
    assert jumps[1] < 0.95 * jumps[0]
    assert scale(after, rows) > 0.98 * scale(before, rows)
    assert weights[100:].max() < np.median(weights[:100]) <= MOST_WEIGHT
