"""Numbers the words in stretches of text, so that each distinct stretch is analysed and each word stemmed only once."""

from array import array

import numpy as np

from geometry.arrays import Ints
from peer.text.analyser import stems, term_of
from peer.text.stopwords import STOPWORDS
from peer.text.words import tokens_of, words_of

# Bytes that UTF-8 never uses.
MARK, GAP = b"\xff", b"\xfe"
NO_WORD = 0


class Lexicon(dict[bytes, int]):
    """Stretch s holds the words `members[edges[s] : edges[s + 1]]`. A mark is stretch 0, and holds none."""

    def __init__(self) -> None:
        super().__init__({MARK: 0, GAP: 1})
        self.edges = array("i", [0, 0, 1])
        self.members = array("i", [NO_WORD])
        self.words = [""]
        self.placed = array("b", [True])
        self.counted = array("b", [False])
        """Whether a word adds to a document's length: it takes a position, and is not a stopword."""
        self.salience = array("b", [0])
        """How much a word is wanted in a term vector: longer ones more, as they are likelier to be rare."""
        self._numbers: dict[str, dict[str, int]] = {"word": {}, "sign": {}, "pair": {}, "whole": {}}
        self._terms: dict[str, Ints] = {}

    def __missing__(self, stretch: bytes) -> int:
        for token in (stretch.decode(),) if stretch.isalnum() else tokens_of(stretch.decode()):
            for word in words_of(token):
                numbers, text = self._numbers[word.kind], word.text
                if not (number := numbers.get(text)):
                    number = numbers[text] = len(self.words)
                    placed, content = word.placed, text not in STOPWORDS
                    self.words.append(text)
                    self.placed.append(placed)
                    self.counted.append(placed and content)
                    telling = content and word.kind in ("word", "pair")
                    self.salience.append(telling and (min(len(text), 9) if text.isalpha() else 1))
                self.members.append(number)
        self.edges.append(len(self.members))
        number = self[stretch] = len(self)
        return number

    def terms(self, words: Ints, language: str) -> Ints:
        known = self._terms.get(language, np.empty(0, np.int64))
        known = self._terms[language] = np.append(known, np.full(len(self.words) - len(known), -1))
        new = words[known[words] < 0]
        known[new] = list(map(term_of, stems([self.words[word] for word in new.tolist()], language)))
        return known[words]
