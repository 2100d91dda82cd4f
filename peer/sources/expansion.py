"""Words that the user might add to the query. They are only shown, and never sent or searched for unasked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from geometry.content import TermSpace, telling_terms
from peer.sources.situation import Situation
from peer.text.analyser import content_words
from protocol.search import RERANK_DEPTH, Candidate


def suggest_words(
    situation: Situation,
    candidates: Sequence[Candidate],
    texts: Mapping[str, str],
    language: str = "en",
    limit: int = 6,
) -> list[str]:
    """From what was liked or closely read. `candidates` are in their final order.

    Terms are hashes, so only those that are spelt in `texts`, or in a title or snippet that was read, can be offered.
    """
    examples = [example for example in situation.wanted() if example.document.vector]
    if not examples:
        return []
    vectors = [example.document.vector for example in examples]
    seen = {*vectors, *(hit.vector for hit in situation.disliked)}
    unseen = [hit.vector for hit in candidates[:RERANK_DEPTH] if hit.vector not in seen]
    states, terms = TermSpace.of(vectors + unseen, situation.term_weights.of)
    read = (f"{visit.title}\n{visit.snippet}" for visit, _, _ in situation.reads)
    words = _spellings([*texts.values(), *read], language)
    asked = {term for term, _ in situation.query.terms}
    columns = telling_terms(
        states[: len(vectors), : len(terms)],
        np.array([example.weight for example in examples]),
        states[len(vectors) :, : len(terms)],
        1 / np.arange(1, len(unseen) + 1),
        np.isin(terms, [*words.keys() - asked]),
        limit,
    )
    return [words[term] for term in terms[columns].tolist()]


def _spellings(texts: Iterable[str], language: str) -> dict[int, str]:
    """Each term's commonest word. Numbers and single letters say too little to be offered."""
    counts = Counter(content_words("\n".join(texts), language))
    return {term: word for (word, term), _ in reversed(counts.most_common()) if len(word) > 1 and not word.isdigit()}
