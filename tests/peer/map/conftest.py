import random

import pytest

from peer.map.clicks import Click

SUBJECTS = {
    "glacier": "ice melt moraine crevasse snow alpine retreat valley",
    "violin": "bow string rosin sonata tuning bridge concerto maple",
    "sourdough": "starter flour crust oven yeast knead loaf rye",
    "telescope": "mirror lens aperture mount nebula eyepiece focus star",
}


@pytest.fixture
def generate():
    """People who each search one subject. The first few of them leave it for a `detour` of queries, and come back."""

    def generate(people=40, detour=(), strays=0, seed=0):
        choose, clicks = random.Random(seed), []
        for person in range(people):
            subject, words = list(SUBJECTS.items())[person % len(SUBJECTS)]
            pages = []
            for word in choose.sample(words.split(), 5):
                text = " ".join([subject, word, *choose.sample(words.split(), 3)])
                pages.append((f"{subject} {word}", f"{subject}-{word}", text))
            if person < strays:
                pages[2:2] = [(query, f"away-{i}", f"{query} form {i}") for i, query in enumerate(detour)]
            clicks += [Click(f"u{person}", 40.0 * step, *page) for step, page in enumerate(pages)]
        return clicks

    return generate
