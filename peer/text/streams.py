"""Analyses many texts at once. Python looks at each distinct stretch of text, and numpy spreads that over the rest."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry import vectors
from geometry.arrays import Ints, offsets_of, spread
from peer.text.lexicon import NO_WORD, Lexicon
from peer.text.stretches import stretches_of
from storage.index.inversion import Stream


class Streamer:
    """None among the texts is a gap: an empty position that no phrase can cross. Mark i is where text i starts."""

    def __init__(self, texts: Sequence[str | None], languages: Sequence[str], lexicon: Lexicon) -> None:
        stretches = stretches_of(texts, lexicon)
        edges = np.array(lexicon.edges)
        sizes = np.diff(edges).take(stretches)
        words = np.array(lexicon.members).take(spread(edges.take(stretches), sizes))
        self._marks = offsets_of(sizes)[np.append(0, np.flatnonzero(stretches == 0))]

        # From here on a word is numbered together with its language, among those that these texts use.
        names, known = sorted(set(languages)), len(lexicon.words)
        if len(names) > 1:
            shifts = np.array([names.index(language) * known for language in languages], np.int32)
            words += np.repeat(shifts, np.diff(self._marks))
        used = np.zeros(known * len(names), bool)
        used[words] = True
        self._occurrences = (np.cumsum(used) - 1).take(words)
        by_language = [np.flatnonzero(row) for row in used.reshape(len(names), known)]
        self._terms = np.concatenate([lexicon.terms(*pair) for pair in zip(by_language, names, strict=True)])
        numbers = np.concatenate(by_language)
        self._words = list(map(lexicon.words.__getitem__, numbers.tolist()))
        self._real = numbers != NO_WORD
        traits = lexicon.traits().take(numbers)
        self._counted, self._salience = traits["counted"], traits["salience"]
        self._positions = offsets_of(traits["placed"].take(self._occurrences))

    def position_at(self, marks: Ints) -> Ints:
        positions: Ints = self._positions[self._marks[marks]]
        return positions

    def length_between(self, starts: Ints, ends: Ints) -> Ints:
        counted = offsets_of(self._counted.take(self._occurrences))
        lengths: Ints = counted[self._marks[ends]] - counted[self._marks[starts]]
        return lengths

    def vectors_between(self, starts: Ints, ends: Ints) -> list[bytes]:
        """The spans must be in order, and must not overlap."""
        telling = np.flatnonzero((self._salience > 0).take(self._occurrences))
        first, last = telling.searchsorted(self._marks[starts]), telling.searchsorted(self._marks[ends])
        words = self._occurrences.take(telling.take(spread(first, last - first)))
        terms, ranks = np.unique(self._terms, return_inverse=True)
        documents = np.repeat(np.arange(len(starts)), last - first)
        return vectors.pack(documents, words, terms, ranks, self._salience, len(starts))

    def stream(self, documents: NDArray[Any]) -> Stream:
        real = self._real.take(self._occurrences)
        return Stream(documents, self._words, self._terms, self._occurrences[real], self._positions[1:][real] - 1)
