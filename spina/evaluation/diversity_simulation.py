"""How many documents must be looked at to meet a cluster of two among a thousand."""

import math
from collections.abc import Iterable

import numpy as np

from geometry.diversity.hull import exemplars, heaviest_tails_first

DOCUMENTS = 1000
CLUSTERS = 10
RARE = 2
NOISE_AXES = 1000
CONFIDENCE = 0.95
TRIALS = 200

SAMPLING, RANDOM_AXES, HEAVY_TAILS = "random sampling", "hull, random axis pairs", "hull, heaviest tails first"
_COLOURS = {SAMPLING: "#666666", RANDOM_AXES: "#d55e00", HEAVY_TAILS: "#0072b2"}

Curves = dict[str, list[float]]
"""For each way of looking, the chance of having met the rare cluster after 0, 1, 2 … documents."""


def simulate(trials: int = TRIALS) -> Curves:
    """Cluster c is centred on the c-th unit vector. Every axis has uniform noise, those of the clusters too."""
    random = np.random.default_rng(0)
    cluster = np.append(np.zeros(RARE, int), 1 + np.arange(DOCUMENTS - RARE) % (CLUSTERS - 1))
    looks: dict[str, list[float]] = {RANDOM_AXES: [], HEAVY_TAILS: []}
    for _ in range(trials):
        random.shuffle(cluster)
        points = random.random((DOCUMENTS, CLUSTERS + NOISE_AXES), np.float32) - 0.5
        points[np.arange(DOCUMENTS), cluster] += 1
        orders = {RANDOM_AXES: random.permutation(points.shape[1]), HEAVY_TAILS: heaviest_tails_first(points)}
        for way, axes in orders.items():
            looks[way].append(_until_rare(cluster[document] for document in exemplars(points, axes)))
    counts = range(DOCUMENTS + 1)
    exact = [1 - math.comb(DOCUMENTS - count, RARE) / math.comb(DOCUMENTS, RARE) for count in counts]
    return {SAMPLING: exact} | {
        way: [sum(look <= count for look in looks[way]) / trials for count in counts] for way in looks
    }


def needed(curve: list[float]) -> int:
    """The fewest documents that meet the rare cluster with the stated confidence."""
    return next((count for count, chance in enumerate(curve) if chance >= CONFIDENCE), DOCUMENTS)


def plot(curves: Curves) -> str:
    """The curves as an SVG picture."""

    def x(count: float) -> float:
        return round(60 + 560 * count / DOCUMENTS, 1)

    def y(chance: float) -> float:
        return round(290 - 250 * chance, 1)

    def text(across: float, down: float, words: str, anchor: str = "middle", colour: str = "#222222") -> str:
        return f'<text x="{across}" y="{down}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    title = f"Chance of having met a cluster of {RARE} among {DOCUMENTS:,} documents"
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 650 340" font-family="sans-serif" font-size="13">',
        f'<title>{title}</title><rect width="650" height="340" fill="white"/>',
        text(x(DOCUMENTS / 2), 22, title),
        text(x(DOCUMENTS / 2), 330, "documents looked at"),
        f'<path d="M{x(0)} {y(1)}V{y(0)}H{x(DOCUMENTS)}" fill="none" stroke="#222222"/>',
        f'<path d="M{x(0)} {y(CONFIDENCE)}H{x(DOCUMENTS)}" stroke="#999999" stroke-dasharray="4"/>',
        *(text(x(count), y(0) + 18, f"{count:,}") for count in range(0, DOCUMENTS + 1, 200)),
        *(text(x(0) - 8, y(chance) + 4, f"{chance:.0%}", "end") for chance in (0, 0.25, 0.5, 0.75, CONFIDENCE)),
    ]
    for row, (way, curve) in enumerate(curves.items()):
        line = " ".join(f"{x(count)},{y(curve[count])}" for count in range(0, DOCUMENTS + 1, 5))
        parts.append(f'<polyline points="{line}" fill="none" stroke="{_COLOURS[way]}" stroke-width="2"/>')
        legend = f"{way}: {needed(curve)} for {CONFIDENCE:.0%}"
        parts.append(text(x(DOCUMENTS), y(0.24) + 20 * row, legend, "end", _COLOURS[way]))
    return "\n".join([*parts, "</svg>\n"])


def _until_rare(clusters: Iterable[int]) -> float:
    return next((count for count, cluster in enumerate(clusters, 1) if cluster == 0), math.inf)
