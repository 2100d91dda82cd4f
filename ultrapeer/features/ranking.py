"""P/G and G/G: the stage that sets each candidate's lift from the group's sums."""

from collections.abc import Callable

import numpy as np

from geometry import bm25
from geometry.arrays import Floats
from geometry.behaviour import reading
from geometry.behaviour.places import Evidence, due_opens, engagement, group_lifts
from protocol.behaviour import TENTATIVE, cell_key, pools
from protocol.policy import Policy
from protocol.search import RERANK_DEPTH, Candidate, Query, Reason, Stage, Statistics, Taste
from storage.ledgers import Sums
from ultrapeer.features import cells

READ_STEMS = 6
WITNESSES = 5.5
"""Six members' opens, less a little for decay."""

Read = Callable[[list[int], list[str]], list[Sums]]


def key_weights(policy: Policy, query: Query, statistics: Statistics, task: str) -> dict[int, float]:
    """The keys to read, each with its share of the query's idf. So similar queries share evidence, and no others."""
    frequencies = dict(zip((term for term, _ in query.terms), statistics.frequencies, strict=True))
    idfs = {
        pool: bm25.idf(frequency, statistics.documents)
        for pool in pools(policy, list(frequencies), task)
        if (frequency := frequencies.get(pool, 1))
    }
    rarest = sorted(idfs, key=idfs.__getitem__, reverse=True)[:READ_STEMS]
    total = sum(idfs[pool] for pool in rarest)
    return {cell_key(policy, pool): idfs[pool] / total for pool in rarest}


def group_model(evidence: Evidence) -> Floats:
    return reading.direction(evidence.states(), evidence.opened)


def fused_traces(evidence: Evidence, taste: Taste) -> Floats:
    """The trace under the asker's model, under the group's, or by default the mean of the two."""
    models = [] if taste.mode == "gg" else [reading.from_coarse(taste.model)]
    if taste.mode != "pg":
        models.append(group_model(evidence))
    states = evidence.states()
    traces: Floats = np.mean([reading.trace(states, model) for model in models], axis=0)
    return traces


def evidence_on(candidates: list[Candidate], read: Read, weights: dict[int, float], month: int) -> Evidence | None:
    places = {document: place for place, candidate in enumerate(candidates) for document in candidate.ids}
    return cells.evidence(read(list(weights), list(places)), weights, places, len(candidates), month)


def group_stage(read: Read, weights: dict[int, float], taste: Taste, month: int) -> Stage:
    """It leaves the order alone: the peer has its private hits and its own reading still to add."""

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        head = candidates[:RERANK_DEPTH]
        evidence = evidence_on(head, read, weights, month)
        if evidence is None:
            return candidates
        engaged = engagement(evidence, fused_traces(evidence, taste))
        lifts, due = group_lifts(evidence, engaged), due_opens(evidence)
        source = "group" if taste.mode == "default" else taste.mode
        for candidate, lift, opened, *facts in zip(
            head, lifts.tolist(), evidence.opened.tolist(), due.tolist(), engaged.tolist(), strict=True
        ):
            if lift:
                candidate.lift += lift
                candidate.why.append(
                    Reason(source + TENTATIVE * (0 < opened < WITNESSES), lift, _in_words(opened, *facts))
                )
        return candidates

    return stage


def _in_words(opened: float, due: float, engaged: float) -> str:
    """No counts: they would say more about single readers than the order does."""
    if not opened:
        return "Colleagues passed it over in similar searches" if due else "Colleagues favoured other results"
    often = "more often than" if opened > 1.2 * due else "less often than" if opened < 0.8 * due else "as often as"
    how = ", and read it closely" if engaged > 1.05 else ", and soon left it" if engaged < 0.95 else ""
    return f"In similar searches colleagues opened it {often} its place predicts{how}"
