"""P/P, and the stage that turns every lift into an order."""

from typing import Literal

import numpy as np

from geometry.behaviour.places import PASSED_OVER, order, own_lifts
from peer.behaviour.history import NO_QUERY, History, Need
from protocol.behaviour import TENTATIVE
from protocol.policy import Policy
from protocol.search import Candidate, Reason, Stage, Taste

VISITS_A_DOCUMENT = 3
SHARE_IN_DEFAULT = 0.5


def taste_of(history: History, mode: Literal["pg", "gg", "default"], task: str, policy: Policy) -> Taste:
    """All that travels with a query. A task that the network does not list stays here."""
    listed = task if task in policy.tasks else ""
    model = [] if mode == "gg" else history.model.travelling(listed)
    return Taste(mode, model, listed if policy.pooling == "tasks" else "")


def own_stage(history: History, need: Need, *, alone: bool) -> Stage:
    """P/P. Visits count for less when the stage is not `alone`, since the group's sums may hold them too."""

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        places = {document: place for place, candidate in enumerate(candidates) for document in candidate.ids}
        reasons = {
            places[document]: Reason("pp", PASSED_OVER * relatedness, "You passed it over in a recent search")
            for document, relatedness in history.passed_over(need).items()
            if document in places
        }
        for place, lift in _visit_lifts(history, need, places).items():
            words = "You soon left it" if lift < 0 else "You read it closely" if lift > 1 else "You read it"
            reasons[place] = Reason("pp", lift if alone else SHARE_IN_DEFAULT * lift, f"{words} before")
        for place, reason in reasons.items():
            candidates[place].lift += reason.effect
            candidates[place].why.append(reason)
        return candidates

    return stage


def _visit_lifts(history: History, need: Need, places: dict[str, int]) -> dict[int, float]:
    """Relatedness is squared: who repeats a search may want a document again, and who rewords it wants another."""
    related = [
        (place, visit, weight)
        for document, place in places.items()
        for report, visit in history.clicks_on(document, VISITS_A_DOCUMENT)
        if (weight := need.relatedness(report) ** 2 if report.query or report.task else NO_QUERY)
    ]
    if not related:
        return {}
    visited, visits, weights = zip(*related, strict=True)
    lifts = own_lifts(history.model.closeness(visits, need.task)) * weights
    # The strongest visit stands for a document, and a close reading is not undone by a later glance.
    return dict(sorted(zip(visited, lifts.tolist(), strict=True), key=lambda pair: (pair[1] > 0, abs(pair[1]))))


def by_worth(candidates: list[Candidate]) -> list[Candidate]:
    """Order by the worth of each place plus its lift. The scores stay with the places, so that they still descend."""
    lifts = [candidate.lift for candidate in candidates]
    if not any(lifts):
        return candidates
    scores = [candidate.score for candidate in candidates]
    tentative = {place for place, candidate in enumerate(candidates) if candidate.why and _is_tentative(candidate)}
    ordered = [candidates[place] for place in order(np.array(lifts), tentative)]
    for candidate, score in zip(ordered, scores, strict=True):
        candidate.score = score
    return ordered


def _is_tentative(candidate: Candidate) -> bool:
    lifted_by = {reason.source for reason in candidate.why if reason.effect > 0}
    return "pp" not in lifted_by and any(source.endswith(TENTATIVE) for source in lifted_by)
