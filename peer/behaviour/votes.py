"""What a member tells its group: for each cell, one standardised showing or visit, and no time, query or order."""

import math
from collections.abc import Iterable, Sequence

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from msgspec import structs

from geometry.behaviour.places import expected_opens
from peer.behaviour.feedback import IsShared, places
from peer.behaviour.history import Model, matrix
from protocol.behaviour import FEATURES, UNIT, Vote, cell_key, pools
from protocol.policy import Policy
from protocol.tags import sign_cell
from storage.visits import Report


def votes_of(reports: Iterable[Report], model: Model, policy: Policy, is_shared: IsShared) -> list[Vote]:
    """Where several reports meet in a cell, the highest place and the longest visit stand for them."""
    votes: dict[tuple[int, str], Vote] = {}
    for report in reports:
        states = model.habits.standardise(matrix(report.visits)).tolist()
        opened = {visit.id: _named(state) for visit, state in zip(report.visits, states, strict=True)}
        place, filed_under = places(report), pools(policy, report.stems, report.task)
        for document, cell in report.owed.items():
            if not (is_shared(document) and is_shared(cell)):
                continue
            expected = round(UNIT * expected_opens(place[document]))
            for pool in filed_under:
                vote = votes.setdefault((pool, cell), Vote(pool, cell, expected))
                vote.expected = max(vote.expected, expected)
                vote.features = max(vote.features, opened.get(document), key=_length)
    return [votes[address] for address in sorted(votes)]


def _named(state: list[float]) -> dict[str, int]:
    """Tenths are all that ranking needs, and finer values would help to recognise a visit."""
    measured = ((name, value) for name, value in zip(FEATURES, state, strict=True) if not math.isnan(value))
    return {name: round(10 * value) * UNIT // 10 for name, value in measured}


def _length(features: dict[str, int] | None) -> float:
    return -math.inf if features is None else features.get("dwell_s", 0)


def signed(votes: Sequence[Vote], policy: Policy, tag_key: RSAPrivateKey) -> list[Vote]:
    return [
        structs.replace(vote, signature=sign_cell(tag_key, cell_key(policy, vote.pool), vote.document))
        for vote in votes
    ]
