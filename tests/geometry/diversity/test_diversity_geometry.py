import numpy as np
import pytest

from geometry.diversity import selection
from geometry.diversity.clusters import clusters
from geometry.diversity.duplicates import originals
from geometry.diversity.hull import exemplars, heaviest_tails_first
from geometry.diversity.similarity import cosines, shared_terms


def random_counts(rows=15, terms=60):
    return np.random.default_rng(1).poisson(0.3, (rows, terms)).astype(np.float32)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def tf_idf(counts):
    return unit(np.log1p(counts) * np.log((len(counts) + 1) / ((counts > 0).sum(axis=0) + 0.5)))


def test_products_equal_those_of_the_full_vectors():
    counts = random_counts()
    held = (counts > 0).astype(int)
    assert np.allclose(cosines(counts), tf_idf(counts) @ tf_idf(counts).T, atol=1e-6)
    assert (shared_terms(counts) == held @ held.T).all()


def test_density_equals_projecting_the_full_matrix():
    counts = random_counts()
    plain = tf_idf(counts)
    kets = unit(plain @ plain.T @ plain)
    rho = kets.T @ kets
    relevance = selection.relevance_by_rank(13)
    seen = [13, 14]
    for step in range(9):
        away = np.eye(len(rho)) - np.outer(kets[seen[step]], kets[seen[step]])
        rho = away @ rho @ away
        if step:
            unseen = [d for d in range(13) if d not in seen]
            seen.append(max(unseen, key=lambda d: relevance[d] * kets[d] @ rho @ kets[d]))
    assert selection.density(cosines(counts), relevance, 8) == seen[2:]


def test_remote_starts_at_the_centroid_and_then_goes_far():
    points = unit(np.array([[1, 0.1], [1, 1], [0.1, 1], [1, 0.8], [0.8, 1], [1, 0.1]]))
    first, second = selection.remote(points @ points.T, np.ones(5), 2)
    assert first in (1, 3)
    assert second == 2


def test_exemplars_are_the_corners_outermost_first():
    points = np.array([[0, 0], [2, 0], [0.1, 0.1], [0, 9], [-2, 0.5], [0, -3]])
    found = list(exemplars(points, np.arange(2)))
    assert found[0] == 3
    assert sorted(found) == [1, 3, 4, 5]


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([[1, 1], [0, 0], [3, 3], [2, 2]], [1, 2]),
        ([[5, 1], [5, 0], [5, 3]], [1, 2]),
        ([[1, 1]] * 4, [0]),
        ([[1, 2]], [0]),
        ([[0, 0], [1, 2]], [0, 1]),
        ([[2], [1], [3]], [1, 2]),
    ],
)
def test_degenerate_projections_give_their_ends(points, expected):
    points = np.array(points, float)
    assert sorted(exemplars(points, heaviest_tails_first(points))) == expected


def test_an_axis_with_two_outliers_comes_first():
    points = np.random.default_rng(0).random((1000, 50))
    points[:2, 17] = 1.3
    points[:, 3] = 0
    axes = heaviest_tails_first(points)
    assert (axes[0], axes[-1]) == (17, 3)


def test_clusters_are_the_blocks_and_a_stray_is_in_none():
    subject = np.array([0, 1, 0, 2, 1, 0, 0, 1, 0])
    similarity = np.where(subject[:, None] == subject, 0.2, 0.01)
    np.fill_diagonal(similarity, 1)
    assert [group.tolist() for group in clusters(similarity)] == [[0, 2, 5, 6, 8], [1, 4, 7]]


def test_documents_that_are_all_alike_are_one_cluster():
    assert [len(group) for group in clusters(np.ones((30, 30)))] == [30]


def test_small_changes_do_not_chain():
    counts = np.zeros((3, 60), np.float32)
    for row, start in enumerate((0, 6, 12)):
        counts[row, start : start + 48] = 1
    assert originals(counts) == {1: 0}


def test_the_same_terms_in_other_proportions_are_another_text():
    assert originals(np.array([[9] * 24 + [1] * 24, [1] * 24 + [9] * 24], np.float32)) == {}
