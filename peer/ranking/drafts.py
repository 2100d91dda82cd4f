"""Folds near-duplicates, such as the drafts of one file, under the best ranked of them."""

from geometry.diversity.duplicates import originals
from geometry.vectors import unpack
from protocol.search import RERANK_DEPTH, Candidate


def fold_drafts(candidates: list[Candidate]) -> tuple[list[Candidate], dict[int, list[Candidate]]]:
    """The hits that remain, and by a hit's digest those folded under it. Both keep their order."""
    folded = originals(unpack([candidate.vector for candidate in candidates[:RERANK_DEPTH]])[0])
    drafts: dict[int, list[Candidate]] = {}
    for draft, hit in folded.items():
        drafts.setdefault(candidates[hit].digest, []).append(candidates[draft])
    return [candidate for place, candidate in enumerate(candidates) if place not in folded], drafts
