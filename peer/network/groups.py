"""Which group suits this user. It is worked out here, so the user's own terms never leave."""

from typing import NamedTuple

import numpy as np

from geometry.arrays import Floats
from geometry.summary import Summary
from protocol.membership import GroupProfile


class Fit(NamedTuple):
    group: GroupProfile
    fit: float


def best_fitting(mine: Summary, groups: list[GroupProfile]) -> list[Fit]:
    """The cosine between the shares of documents that hold each term, mine and the group's, weighted by rarity."""
    summaries = [_summary(group) for group in groups]
    terms = np.unique(np.concatenate([summary.terms for summary in (mine, *summaries)]))
    everywhere = sum(summary.frequencies_of(terms).astype(float) for summary in (mine, *summaries))
    rarity = np.log((1 + sum(summary.documents for summary in (mine, *summaries))) / (1 + everywhere))

    def direction(summary: Summary) -> Floats:
        vector: Floats = np.sqrt(summary.frequencies_of(terms)) * rarity
        return vector / (float(np.linalg.norm(vector)) or 1.0)

    own = direction(mine)
    fits = [Fit(group, float(own @ direction(summary))) for group, summary in zip(groups, summaries, strict=True)]
    return sorted(fits, key=lambda fit: -fit.fit)


def _summary(group: GroupProfile) -> Summary:
    size = min(len(group.terms) // 8, len(group.frequencies) // 4)
    terms, frequencies = np.frombuffer(group.terms, "<i8", size), np.frombuffer(group.frequencies, "<u4", size)
    return Summary(group.documents, 0, terms, frequencies)
