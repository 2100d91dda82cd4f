import numpy as np
import pytest

from geometry.manifold.geodesics import christoffel, geodesics, graph_metric, speed
from geometry.manifold.surface import Surface

STEPS = 100
TIMES = np.linspace(0, 1, STEPS + 1)[:, None, None]
RANDOM = np.random.default_rng(1)
STARTS, VELOCITIES = RANDOM.uniform(-0.3, 0.3, (2, 20, 2))


def diagonal(second, its_slope):
    g, dg = np.zeros((len(second), 2, 2)), np.zeros((len(second), 2, 2, 2))
    g[:, 0, 0], g[:, 1, 1], dg[:, 1, 1, 0] = 1, second, its_slope
    return g, dg


def polar_plane(points):
    return diagonal(points[:, 0] ** 2, 2 * points[:, 0])


def globe(points):
    return diagonal(np.sin(points[:, 0]) ** 2, np.sin(2 * points[:, 0]))


def dome(points):
    """The upper half of the unit sphere, as the graph of its height."""
    height = np.sqrt(1 - (points**2).sum(axis=1))[:, None, None]
    return graph_metric(-points / height[:, 0], -np.eye(2) / height - points[:, None] * points[..., None] / height**3)


def follow(metric, starts, velocities=VELOCITIES):
    track, headings = geodesics(metric, starts, velocities, STEPS)
    speeds = np.array([speed(metric, *state) for state in zip(track, headings, strict=True)])
    assert np.abs(speeds / speeds[0] - 1).max() < 1e-4
    return track


def great_circles(starts, velocities):
    rate = np.linalg.norm(velocities, axis=1, keepdims=True)
    return np.cos(rate * TIMES) * starts + np.sin(rate * TIMES) * velocities / rate


def velocity_under(chart, starts):
    return (chart(starts + 1e-6 * VELOCITIES) - chart(starts - 1e-6 * VELOCITIES)) / 2e-6


def test_geodesics_of_a_plane_are_straight_even_in_polar_coordinates():
    def chart(points):
        return points[..., :1] * np.stack([np.cos(points[..., 1]), np.sin(points[..., 1])], axis=-1)

    starts = STARTS + np.array([1, 0])
    lines = chart(starts) + TIMES * velocity_under(chart, starts)
    assert np.abs(chart(follow(polar_plane, starts)) - lines).max() < 1e-4


def test_geodesics_of_a_sphere_are_great_circles():
    def chart(points):
        down, around = points[..., 0], points[..., 1]
        return np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)

    starts = STARTS + np.array([1, 0])
    assert (
        np.abs(chart(follow(globe, starts)) - great_circles(chart(starts), velocity_under(chart, starts))).max() < 1e-4
    )


def test_geodesics_of_a_sphere_given_by_its_height_are_great_circles():
    def chart(points):
        return np.concatenate([points, np.sqrt(1 - (points**2).sum(axis=-1, keepdims=True))], axis=-1)

    assert (
        np.abs(chart(follow(dome, STARTS)) - great_circles(chart(STARTS), velocity_under(chart, STARTS))).max() < 1e-4
    )


def test_christoffel_symbols_of_a_sphere():
    (symbols,) = christoffel(globe, np.array([[0.7, 2.0]]))
    assert symbols[0] == pytest.approx(np.array([[0, 0], [0, -np.sin(0.7) * np.cos(0.7)]]))
    assert symbols[1] == pytest.approx(np.array([[0, 1], [1, 0]]) / np.tan(0.7))


def test_even_jumps_make_a_plane():
    surface = Surface.fit(RANDOM.uniform(-1, 1, (300, 2)), np.full(300, 0.4), 0.1)
    assert surface.height(STARTS) == pytest.approx(0.4)
    assert np.abs(follow(surface.metric, STARTS) - (STARTS + TIMES * VELOCITIES)).max() < 1e-4


def test_geodesics_of_a_fitted_surface_bend_and_keep_their_speed():
    surface = Surface.fit(RANDOM.uniform(-1, 1, (300, 2)), RANDOM.random(300), 0.1)
    assert np.abs(follow(surface.metric, STARTS) - (STARTS + TIMES * VELOCITIES)).max() > 0.01


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_the_surfaces_metric_measures_lengths_on_its_heights(dimensions):
    surface = Surface.fit(RANDOM.random((200, dimensions)), RANDOM.random(200), 0.1)
    points, step = RANDOM.random((10, dimensions)), RANDOM.normal(0, 1e-6, (10, dimensions))
    climb = 4 * surface.width * (surface.height(points + step) - surface.height(points - step)) / 2
    assert speed(surface.metric, points, step) == pytest.approx(np.hypot(np.linalg.norm(step, axis=1), climb), rel=1e-6)
