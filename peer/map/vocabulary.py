"""Turns clicks into vectors: half for the words of the query, half for those of the document."""

import re
from array import array
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np

from geometry.arrays import Floats, Ints
from geometry.manifold.distance import Vectors
from peer.text.analyser import content_words, term_of

_READ_CHARACTERS = 600
_DOCUMENT_TERMS = 32
_TEXTS_AT_ONCE = 5000
_MOST_PIECES = 400_000
"""Bounds time and memory. Queries are read first, and a piece of text that turns up only after this many is rare."""
# Analysis is the slow part, so text is cut into pieces that recur, and each is analysed once. Chinese and Japanese
# have no spaces to cut at, but their words are pairs of signs, and those recur.
_SIGN = "[\u3041-\u30ff\u3400-\u9fff]"
_SIGNS, _PAIRS = re.compile(f"{_SIGN}+"), re.compile(f"(?=({_SIGN}{{2}}))")


def _pieces(text: str) -> list[str]:
    text = text[:_READ_CHARACTERS]
    return text.split() if text.isascii() else _SIGNS.sub(" ", text).split() + _PAIRS.findall(text)


class _Columns(dict[str, tuple[int, ...]]):
    """The columns of each piece of text, assigned as new terms turn up."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.of_term: dict[int, int] = {}
        self.words: list[str] = []

    def __missing__(self, piece: str) -> tuple[int, ...]:
        if len(self) >= _MOST_PIECES:
            return ()
        self[piece] = tuple(self.column(word, term) for word, term in content_words(piece, self.language))
        return self[piece]

    def column(self, word: str, term: int) -> int:
        if term not in self.of_term:
            self.of_term[term] = len(self.words)
            self.words.append(word)
        return self.of_term[term]

    def of(self, text: str, name: str) -> list[int]:
        """What has no words stands for itself, so that it still equals itself and differs from the rest."""
        found = list(chain.from_iterable(map(self.__getitem__, _pieces(text))))
        return found or [self.column("", term_of(f"\0{name}"))]


class Vocabulary:
    """The terms of a log, with `vectors` for its distinct clicks, each given as (query, document id, text)."""

    def __init__(self, clicks: Sequence[tuple[str, str, str]], language: str) -> None:
        self.language = language
        columns = _Columns(language)
        batches = [clicks[start : start + _TEXTS_AT_ONCE] for start in range(0, len(clicks), _TEXTS_AT_ONCE)]
        asked = [_counts(columns, [(query, query) for query, _, _ in batch]) for batch in batches]
        read = [_counts(columns, [(text, doc) for _, doc, text in batch]) for batch in batches]
        parts = list(zip(asked, read, strict=True))
        columns.clear()
        self.words, self._column_of = columns.words, columns.of_term
        self.terms: Ints = np.fromiter(columns.of_term, np.int64)
        holders = np.zeros(len(self.words))
        for queries, texts in parts:
            holders += np.bincount(_sum(queries, texts).columns, minlength=len(holders))
        self.idf: Floats = np.log(1 + len(clicks) / holders)
        self.vectors = Vectors.stack(
            [_sum(q.unit(self.idf), t.unit(self.idf).heaviest(_DOCUMENT_TERMS).unit()).unit() for q, t in parts],
            len(self.words),
        )

    def vector(self, query: str, text: str = "") -> Floats:
        """A new click, or a query alone, as a dense vector."""
        asked, read = self._half(query), self._half(text)
        return (asked + read) / np.float32(np.sqrt(1 + bool(text) + 2 * asked @ read))

    def _half(self, text: str) -> Floats:
        """Words that the log lacks count in the length, as its rarest words do."""
        counts = Counter(term for _, term in content_words(text[:_READ_CHARACTERS], self.language))
        columns = np.array([self._column_of.get(term, -1) for term in counts], int)
        known = columns >= 0
        values = 1 + np.log(list(counts.values()))
        values[known] *= self.idf[columns[known]]
        values[~known] *= self.idf.max(initial=1)
        vector = np.zeros(len(self.words), np.float32)
        vector[columns[known]] = values[known] / np.linalg.norm(values)
        return vector


def _counts(columns: _Columns, texts: Sequence[tuple[str, str]]) -> Vectors:
    """How often each text holds each term, damped."""
    found, sizes = array("i"), []
    for text, name in texts:
        found.extend(own := columns.of(text, name))
        sizes.append(len(own))
    rows = np.repeat(np.arange(len(texts)), sizes)
    counts = Vectors.of(len(texts), len(columns.words), rows, np.asarray(found), np.ones(len(found)))
    return Vectors(counts.count, counts.width, counts.rows, counts.columns, 1 + np.log(counts.values))


def _sum(a: Vectors, b: Vectors) -> Vectors:
    width = max(a.width, b.width)
    return Vectors.of(a.count, width, np.r_[a.rows, b.rows], np.r_[a.columns, b.columns], np.r_[a.values, b.values])
