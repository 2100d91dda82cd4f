"""Which documents of a segment meet a query's phrases, required and excluded words, and filters."""

import numpy as np

from geometry.arrays import Mask
from protocol.search import Condition, Query
from storage.index.segment import Segment


def allowed(segment: Segment, query: Query, owner: str) -> Mask | None:
    """None stands for every document. `owner` is the folded name that a `peer:` filter is held against."""
    mask = None if segment.whole else segment.alive
    for group in query.required:
        meets = np.zeros(len(segment.rows), bool)
        for condition in group:
            meets |= _meeting(segment, condition, owner)
        mask = meets if mask is None else mask & meets
    for condition in query.excluded:
        mask = (segment.alive if mask is None else mask) & ~_meeting(segment, condition, owner)
    return mask


def _meeting(segment: Segment, condition: Condition, owner: str) -> Mask:
    mask = np.zeros(len(segment.rows), bool)
    match condition.kind:
        case "terms":
            for term in condition.terms:
                mask[segment.holders(term)["document"]] = True
        case "phrase":
            mask[segment.owners(segment.phrase_positions(condition.words))] = True
        case "prefix":
            for prefix in condition.words:
                mask[segment.owners(segment.positions(segment.vocabulary.starting(prefix)))] = True
        case "peer":
            mask[:] = owner in condition.words
        case "after":
            mask = segment.dates >= condition.date
        case "before":
            mask = (segment.dates < condition.date) & (segment.dates != 0)
        case "type":
            mask = segment.facet("type").among(condition.words[:32])
        case kind if condition.words:
            mask = segment.facet(kind).holding_all(condition.words[:32])
    return mask
