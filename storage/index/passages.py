"""Chooses a document's best passage from word positions alone, so that a long one costs no more than a short one."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from geometry.arrays import Ints
from protocol.search import Query
from storage.index.documents import Document
from storage.index.segment import Segment
from storage.index.shelf import Shelf

_PHRASE_BOOST = 100.0


def best_passages(shelf: Shelf, documents: Sequence[Document], query: Query) -> dict[int, int]:
    """The passage's number, by the document's row. The documents must have several passages."""
    best: dict[int, int] = {}
    for segment in shelf.holding([document.row for document in documents], query).segments:
        places = [(each, segment.place_of(each.row)) for each in documents if each.row not in best]
        if here := [(document, place) for document, place in places if place is not None]:
            best |= _best_in(segment, here, query)
    return best


def _best_in(segment: Segment, documents: Sequence[tuple[Document, int]], query: Query) -> dict[int, int]:
    parts: list[Ints] = []
    for document, place in documents:
        parts += np.frombuffer(document.starts, "<u4") + segment.starts[place], segment.starts[place + 1 : place + 2]
    edges = np.concatenate(parts)
    worth = np.zeros(len(edges) - 1)
    for boost, lists in _marks(segment, query):
        if not segment.whole:
            lists = [found[segment.alive[segment.owners(found)]] for found in lists]
        if total := sum(map(len, lists)):
            before = np.sum([found.searchsorted(edges) for found in lists], axis=0)
            counts = before[1:] - before[:-1]
            worth += boost * math.log1p((segment.summary.length + 1) / total) * counts / (counts + 0.2)
    best, first = {}, 0
    for document, _ in documents:
        best[document.row] = int(worth[first : first + document.passages].argmax())
        first += document.passages + 1
    return best


def _marks(segment: Segment, query: Query) -> Iterator[tuple[float, list[Ints]]]:
    """For each thing that the query asks for, its boost and the positions of its forms."""
    for prefix in query.prefixes:
        yield 1.0, [segment.positions(segment.vocabulary.starting(prefix))]
    for term, _ in query.terms:
        yield 1.0, [segment.positions(range(entry, entry + 1)) for entry in segment.stemmed_to(term)]
    for words in query.phrases:
        yield _PHRASE_BOOST, [segment.phrase_positions(words)]
