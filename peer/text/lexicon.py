"""Numbers the words in stretches of text, so that each distinct stretch is analysed and each word stemmed only once."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Ints
from peer.text.analyser import stems, term_of
from peer.text.stopwords import STOPWORDS
from peer.text.words import PLACED, tokens_of, words_of

# Bytes that UTF-8 never uses.
MARK, GAP = b"\xff", b"\xfe"
NO_WORD = 0
TRAITS = np.dtype([("placed", "?"), ("counted", "?"), ("salience", "i1")])
"""Whether a word takes a position, whether it adds to a document's length, and how much a term vector wants it.

Stopwords do not count. Longer words are wanted more, as they are likelier to be rare.
"""
_KINDS = "word", "sign", "pair", "whole"
_LONG_ENOUGH = 9


class Lexicon(dict[bytes, int]):
    """Stretch s holds the words `members[edges[s] : edges[s + 1]]`. A mark is stretch 0, and holds none."""

    def __init__(self) -> None:
        super().__init__({MARK: 0, GAP: 1})
        self.edges = array("i", [0, 0, 1])
        self.members = array("i", [NO_WORD])
        self.words = [""]
        self._kinds = ["sign"]
        self._numbers: dict[str, dict[str, int]] = {kind: {} for kind in _KINDS}
        self._traits = np.array([(True, False, 0)], TRAITS)
        self._terms: dict[str, Ints] = {}

    def __missing__(self, stretch: bytes) -> int:
        spelt = stretch.decode()
        for token in (spelt,) if stretch.isalnum() else tokens_of(spelt):
            for word in words_of(token):
                number = self._numbers[word.kind].setdefault(word.text, len(self.words))
                if number == len(self.words):
                    self.words.append(word.text)
                    self._kinds.append(word.kind)
                self.members.append(number)
        self.edges.append(len(self.members))
        number = self[stretch] = len(self)
        return number

    def traits(self) -> NDArray[Any]:
        """Of every word so far."""
        words, kinds = self.words[len(self._traits) :], np.array(self._kinds[len(self._traits) :], "U5")
        content = ~np.fromiter(map(STOPWORDS.__contains__, words), bool)
        letters = np.fromiter(map(len, words), np.intp) * np.fromiter(map(str.isalpha, words), bool)
        new = np.empty(len(words), TRAITS)
        new["placed"] = np.isin(kinds, PLACED)
        new["counted"] = new["placed"] & content
        new["salience"] = letters.clip(1, _LONG_ENOUGH) * (content & np.isin(kinds, ("word", "pair")))
        self._traits = np.append(self._traits, new)
        return self._traits

    def terms(self, words: Ints, language: str) -> Ints:
        known = self._terms.get(language, np.empty(0, np.int64))
        known = self._terms[language] = np.append(known, np.full(len(self.words) - len(known), -1))
        new = words[known[words] < 0]
        known[new] = list(map(term_of, stems([self.words[word] for word in new.tolist()], language)))
        return known[words]
