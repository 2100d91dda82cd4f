"""The stage that makes the first results cover what a query could mean."""

from collections.abc import Sequence

from geometry.diversity import selection
from geometry.diversity.similarity import cosines
from geometry.vectors import unpack
from protocol.errors import BadInput
from protocol.search import RERANK_DEPTH, Candidate, Reason, Stage

_METHODS: dict[str, selection.Method] = {
    "density": selection.density,
    "remote": selection.remote,
    "portfolio": selection.portfolio,
    "anticluster": selection.anticluster,
    "hull": selection.hull,
    "mmr": selection.mmr,
}
METHODS = tuple(_METHODS)
DEFAULT = "density"

CHOSEN = 20
"""By then the meanings are covered, and the incoming order is the better guide."""
REMEMBERED = 50
"""How many of the latest documents read count as covering their subjects."""


def diversify(method: str = DEFAULT, read: Sequence[bytes] = ()) -> Stage:
    """`read` holds the vectors of what was read or shown in this task, oldest first.

    Those documents go last and their subjects count as covered. With nothing read, the best hit keeps its place.
    """
    if method not in _METHODS:
        raise BadInput(f"{method!r} is not a diversity method; choose from {', '.join(METHODS)}")
    known = dict.fromkeys(filter(None, read))
    recent = list(known)[-REMEMBERED:]

    def stage(candidates: list[Candidate]) -> list[Candidate]:
        vectors = [candidate.vector for candidate in candidates]
        fresh = [place for place, vector in enumerate(vectors) if vector not in known]
        stale = [place for place, vector in enumerate(vectors) if vector in known]
        leading = [] if known else fresh[:1]
        pool = fresh[len(leading) : RERANK_DEPTH]
        seen = recent + [vectors[place] for place in leading]
        chosen = [pool[i] for i in _choose(_METHODS[method], [vectors[place] for place in pool], seen)]
        order = list(dict.fromkeys(leading + chosen + fresh + stale))
        for now, was in enumerate(order):
            if now != was:
                candidates[was].why.append(_reason(was - now, was in chosen, vectors[was] in known, bool(known)))
        return [candidates[place] for place in order]

    return stage


def _choose(method: selection.Method, vectors: list[bytes], seen: list[bytes]) -> list[int]:
    if len(set(vectors)) < 2:
        return []
    similarity = cosines(unpack(vectors + seen)[0])
    return method(similarity, selection.relevance_by_rank(len(vectors)), min(CHOSEN - 1, len(vectors)))


def _reason(places: int, chosen: bool, was_seen: bool, has_history: bool) -> Reason:
    if was_seen:
        text = "You have already seen this"
    elif places < 0:
        text = "Makes room for results on other subjects"
    elif not chosen:
        text = "You have not seen this yet"
    else:
        text = f"Covers something that {'what you have seen does' if has_history else 'the results above do'} not"
    return Reason("diversity", places, text)
