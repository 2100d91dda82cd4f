"""The food court: results laid out as a few stalls, one for each meaning or subtopic."""

from collections.abc import Sequence

from msgspec import Struct

from geometry.diversity.clusters import clusters
from geometry.diversity.similarity import cosines
from geometry.vectors import unpack
from peer.ranking.labels import OTHER, labels_of
from protocol.search import Candidate

MOST_STALLS = 10


class Stall(Struct, frozen=True):
    """`exemplar` and `members` are places in the list of candidates. The `other` stall holds what fits no subject."""

    label: str
    exemplar: int
    members: list[int]
    other: bool = False


def stalls(candidates: Sequence[Candidate], texts: Sequence[str], query: str, language: str = "en") -> list[Stall]:
    """Each candidate in exactly one stall, and the stall with the best hit first. No two have the same label.

    `texts` are the candidates' titles and snippets, with a line break between. They give only the labels.
    """
    similarity = cosines(unpack([candidate.vector for candidate in candidates])[0])
    groups = [group.tolist() for group in clusters(similarity)[:MOST_STALLS]]
    court = [
        Stall(label, group[similarity[group][:, group].sum(axis=1).round(5).argmax()], group)
        for label, group in zip(labels_of(groups, texts, query, language), groups, strict=True)
    ]
    court.sort(key=lambda stall: stall.members[0])
    if rest := sorted(set(range(len(candidates))).difference(*groups)):
        court.append(Stall(OTHER, rest[0], rest, other=True))
    return court
