"""Analyses many texts at once. Each distinct token is analysed once, and numpy spreads the result over the rest."""

from array import array
from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry import vectors
from geometry.arrays import Ints, offsets_of, spread
from peer.text.analyser import stems, term_of
from peer.text.stopwords import STOPWORDS
from peer.text.words import tokens_of, words_of
from storage.index.inversion import Stream

_GAP = 0


class Streamer:
    """Add texts, noting the marks between them; then `analyse`, and ask what lies between any marks."""

    def __init__(self) -> None:
        self._tokens = array("I")
        self._fresh = count(_GAP + 1).__next__
        self._numbers: dict[str, defaultdict[str, int]] = defaultdict(lambda: defaultdict(self._fresh))

    @property
    def mark(self) -> int:
        return len(self._tokens)

    def add(self, text: str, language: str) -> None:
        self._tokens.fromlist(list(map(self._numbers[language].__getitem__, tokens_of(text))))

    def gap(self) -> None:
        """An empty position, which no phrase can cross."""
        self._tokens.append(_GAP)

    def analyse(self) -> None:
        self._words = [""]
        terms, kinds = [0], ["word"]
        size = self._fresh()
        firsts, sizes = [0] * size, [1] * size
        for language, numbers in self._numbers.items():
            for token, number in numbers.items():
                words = words_of(token)
                firsts[number], sizes[number] = len(kinds), len(words)
                for word in words:
                    self._words.append(word.text)
                    kinds.append(word.kind)
            fresh = self._words[len(terms) :]
            distinct = list(dict.fromkeys(fresh))
            known = dict(zip(distinct, map(term_of, stems(distinct, language)), strict=True))
            terms += map(known.__getitem__, fresh)
        self._terms = np.array(terms, np.int64)
        self._kinds = np.array(kinds)
        self._stop = np.fromiter(map(STOPWORDS.__contains__, self._words), bool, len(terms))
        self._stop[_GAP] = True
        self._placed = (self._kinds == "word") | (self._kinds == "sign")

        tokens = np.frombuffer(self._tokens, np.uint32)
        per_token = np.array(sizes).take(tokens)
        self._occurrences = spread(np.array(firsts).take(tokens), per_token)
        self._at_mark = offsets_of(per_token)
        self._positions = offsets_of(self._placed.take(self._occurrences))

    def position_at(self, marks: Ints) -> Ints:
        return self._positions[self._at_mark[marks]]

    def length_between(self, starts: Ints, ends: Ints) -> Ints:
        """What BM25 takes as a length: the words that are not stopwords."""
        counted = offsets_of((self._placed & ~self._stop).take(self._occurrences))
        return counted[self._at_mark[ends]] - counted[self._at_mark[starts]]

    def vectors_between(self, starts: Ints, ends: Ints) -> list[bytes]:
        """Where counts tie, a longer word goes first, as it is likelier to be rare."""
        first, sizes = self._at_mark[starts], self._at_mark[ends] - self._at_mark[starts]
        words = self._occurrences.take(spread(first, sizes))
        telling = (((self._kinds == "word") | (self._kinds == "pair")) & ~self._stop).take(words)
        terms, ranks = np.unique(self._terms, return_inverse=True)
        letters = np.fromiter((min(len(word), 9) if word.isalpha() else 1 for word in self._words), np.int64)
        documents = np.repeat(np.arange(len(starts)), sizes)
        return vectors.pack(documents[telling], words[telling], terms, ranks, letters, len(starts))

    def stream(self, documents: NDArray[Any]) -> Stream:
        real = self._occurrences != _GAP
        return Stream(documents, self._words, self._terms, self._occurrences[real], self._positions[1:][real] - 1)
