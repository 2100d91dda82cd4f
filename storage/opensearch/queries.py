"""A query in OpenSearch's language. It may match more, and score higher, than the query does, but never less."""

import re
from collections.abc import Sequence
from typing import Any

from geometry import bm25
from protocol.search import Condition, Query
from storage.opensearch.mapping import HEAD_LENGTHS, TOO_LONG, token_of

Clause = dict[str, Any]

# Together these keep a query under a cluster's default limits: 1,024 clauses, and 65,536 values in one list.
MOST_SCORED_TERMS = 350
MOST_EXPANSIONS = 256
_MOST_VALUES = 60_000
_FILTER_WORDS = 4
_PHRASE_WORDS = 32
_PATTERN_CHARACTERS = 100

_EVERYTHING: Clause = {"match_all": {}}
_NOTHING: Clause = {"match_none": {}}
_WEIGHT = "params.idf * _score / (_score + params.base + params.slope * doc['length'].value)"


def any_of(clauses: Sequence[Clause]) -> Clause:
    return {"bool": {"should": clauses, "minimum_should_match": 1}} if clauses else _NOTHING


def among(field: str, values: Sequence[object]) -> Clause:
    return any_of([{"terms": {field: values[at : at + _MOST_VALUES]}} for at in range(0, len(values), _MOST_VALUES)])


def holding(terms: Sequence[int], prefixes: Sequence[str] = ()) -> Clause:
    return any_of([among("terms", list(map(token_of, terms))), *map(_starting, prefixes)])


def restrictions(query: Query, owner: str) -> tuple[list[Clause], list[Clause]]:
    """What a hit must match, and what it must not. An exclusion that cannot be put exactly is left to the scorer."""
    required = [any_of([_meeting(each, owner, surely=False) for each in group]) for group in query.required]
    return required, [_meeting(each, owner, surely=True) for each in query.excluded]


def term_weight(term: int, idf: float, average: float) -> Clause:
    return _weight({"term": {"terms": token_of(term)}}, idf, average)


def prefix_weight(prefix: str, words: Sequence[str] | None, idf: float, average: float) -> Clause:
    """`words` are those with the prefix, or None if they are too many: then all that start as it does are counted."""
    if words is not None and len(prefix) not in HEAD_LENGTHS:
        return _weight(any_of([{"term": {"words": word}} for word in words]), idf, average)
    if len(prefix) < HEAD_LENGTHS[0]:
        return {"constant_score": {"filter": _starting(prefix), "boost": idf}}
    counted = {"bool": {"must": {"term": {"heads": prefix[: HEAD_LENGTHS[-1]]}}, "filter": _starting(prefix)}}
    return _weight(counted, idf, average)


def _weight(counted: Clause, idf: float, average: float) -> Clause:
    parameters = {"idf": idf, "base": bm25.K1 * (1 - bm25.B), "slope": bm25.K1 * bm25.B / average}
    return {"script_score": {"query": counted, "script": {"source": _WEIGHT, "params": parameters}}}


def _starting(prefix: str) -> Clause:
    return {"term": {"heads": prefix}} if len(prefix) in HEAD_LENGTHS else {"prefix": {"words": prefix}}


def _meeting(condition: Condition, owner: str, *, surely: bool) -> Clause:
    """All that may meet the condition, or only what `surely` does. They differ where it is too long to be put whole."""
    words, unknown = condition.words, _NOTHING if surely else _EVERYTHING
    match condition.kind:
        case "terms":
            return holding(condition.terms)
        case "phrase" if surely and len(words) > _PHRASE_WORDS:
            return unknown
        case "phrase":
            return {"match_phrase": {"words": "\n".join(words[:_PHRASE_WORDS])}}
        case "prefix":
            return holding([], words) if len(words) <= _FILTER_WORDS else unknown
        case "peer":
            return _EVERYTHING if owner in words else _NOTHING
        case "after":
            return {"range": {"date": {"gte": condition.date}}}
        case "before":
            return {"bool": {"filter": {"range": {"date": {"lt": condition.date}}}, "must_not": {"term": {"date": 0}}}}
        case "type":
            return among("type", words[:32])
        case field:
            parts = [word[:_PATTERN_CHARACTERS] for word in words[:_FILTER_WORDS]]
            escaped = [re.sub(r"[*?\\]", r"\\\g<0>", part) for part in parts]
            containing = {"bool": {"filter": [{"wildcard": {field: f"*{part}*"}} for part in escaped]}}
            if surely:
                return containing if words and parts == words else unknown
            return any_of([containing, {"term": {field: TOO_LONG}}])
