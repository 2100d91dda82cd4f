"""P/P, and the stage that turns every lift into an order."""

import numpy as np

from geometry.behaviour.places import order, own_lifts
from peer.behaviour.history import NO_QUERY, History, Need
from protocol.search import Candidate, Reason, Stage

VISITS_A_DOCUMENT = 5
SHARE_IN_DEFAULT = 0.5


def own_stage(history: History, need: Need, *, alone: bool) -> Stage:
    """Each candidate is lifted by the user's most telling visit to it. It counts for less beside the group's."""

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        related = [
            (place, visit, relatedness)
            for place, candidate in enumerate(candidates)
            for document in candidate.ids
            for report, visit in history.clicks_on(document, VISITS_A_DOCUMENT)
            if (relatedness := need.relatedness(report) or (0 if report.query else NO_QUERY))
        ]
        if not related:
            return candidates
        places, visits, weights = zip(*related, strict=True)
        lifts = own_lifts(history.model.closeness(visits, need.task)) * weights * (1 if alone else SHARE_IN_DEFAULT)
        # A close reading is not undone by a later glance.
        telling = sorted(zip(places, lifts.tolist(), strict=True), key=lambda pair: (pair[1] > 0, abs(pair[1])))
        for place, lift in dict(telling).items():
            words = "You read it closely before" if lift > 1 else "You read it before"
            candidates[place].lift += lift
            candidates[place].why.append(Reason("pp", round(lift, 3), words if lift > 0 else "You soon left it before"))
        return candidates

    return stage


def by_worth(candidates: list[Candidate]) -> list[Candidate]:
    """Order by the worth of each place plus its lift. The scores stay with the places, so that they still descend."""
    lifts = [candidate.lift for candidate in candidates]
    if not any(lifts):
        return candidates
    scores = [candidate.score for candidate in candidates]
    ordered = [candidates[place] for place in order(np.array(lifts)).tolist()]
    for candidate, score in zip(ordered, scores, strict=True):
        candidate.score = score
    return ordered
