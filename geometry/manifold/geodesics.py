"""Metrics, Christoffel symbols and geodesics, for a batch of points at a time.

These are the standard forms. The paper's equations 1 and 2 lack the inverse metric, the half and the minus sign.
"""

from collections.abc import Callable

import numpy as np

from geometry.arrays import Floats

Metric = Callable[[Floats], tuple[Floats, Floats]]
"""For each point p, the metric g[p, i, j] and its derivatives dg[p, i, j, k] = ∂g_ij / ∂x_k."""


def graph_metric(gradient: Floats, hessian: Floats) -> tuple[Floats, Floats]:
    """The metric that the graph of a height h inherits from the space around it: g = I + ∇h ∇hᵀ."""
    metric = np.eye(gradient.shape[1]) + np.einsum("pi,pj->pij", gradient, gradient)
    half = np.einsum("pik,pj->pijk", hessian, gradient)
    return metric, half + half.swapaxes(1, 2)


def christoffel(metric: Metric, points: Floats) -> Floats:
    """Γ[p, i, j, k] = ½ g^il (∂_k g_lj + ∂_j g_lk − ∂_l g_jk)."""
    g, dg = metric(points)
    lowered = dg + np.einsum("plkj->pljk", dg) - np.einsum("pjkl->pljk", dg)
    return np.asarray(np.einsum("pil,pljk->pijk", np.linalg.inv(g), lowered) / 2)


def speed(metric: Metric, points: Floats, velocities: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("pij,pi,pj->p", metric(points)[0], velocities, velocities)))


def geodesics(metric: Metric, points: Floats, velocities: Floats, steps: int) -> tuple[Floats, Floats]:
    """Solves ẍ^i = −Γ^i_jk ẋ^j ẋ^k from time 0 to 1 by Runge-Kutta. Positions and velocities, as [step, p, i]."""

    def change(state: Floats) -> Floats:
        position, velocity = state
        return np.array([velocity, -np.einsum("pijk,pj,pk->pi", christoffel(metric, position), velocity, velocity)])

    states = [np.array([points, velocities], float)]
    for _ in range(steps):
        first = change(states[-1]) / steps
        second = change(states[-1] + first / 2) / steps
        third = change(states[-1] + second / 2) / steps
        fourth = change(states[-1] + third) / steps
        states.append(states[-1] + (first + 2 * second + 2 * third + fourth) / 6)
    track = np.array(states)
    return track[:, 0], track[:, 1]
