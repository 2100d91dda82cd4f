"""Marks where a query matches a text, and cuts out the best part."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from os.path import commonprefix

from peer.text.analyser import stems, term_of
from peer.text.words import Word, token_pattern, words_of
from protocol.search import Query

SNIPPET_CHARACTERS = 240
_LEAD = 60

Span = tuple[int, int]


@lru_cache(maxsize=5000)
def _analysed(token: str, language: str) -> tuple[tuple[int, ...], list[Word]]:
    words = words_of(token)
    return tuple(map(term_of, stems([word.text for word in words], language))), words


class Highlighter:
    """If the `spellings` of each term are known, only the parts of a text that look like one need analysing."""

    def __init__(self, query: Query, spellings: Sequence[Sequence[str]] | None = None) -> None:
        self._needles: set[bytes] | None = None
        if spellings is not None and not query.phrases:
            starts = [*query.prefixes, *(commonprefix(list(words)) for words in spellings if words)]  # noqa: RUF071
            # Beyond ASCII, a word as written may look nothing like its folded form.
            self._needles = {_outline(start) for start in starts} | {b"?"} if all(starts) else None
        self._terms = {term for term, _ in query.terms}
        self._prefixes = tuple(query.prefixes)
        self._phrases = query.phrases
        self._quoted = {word for phrase in self._phrases for word in phrase}

    def spans(self, text: str, language: str) -> list[Span]:
        return _joined(self._matches(text, language))

    def snippet(self, text: str, language: str) -> tuple[str, list[Span]]:
        """The stretch that holds the most different matches, as it was written but for its spacing."""
        if not text.isprintable() or "  " in text or text[:1] == " ":
            text = " ".join(text.split())
        matches = self._matches(text, language)
        if len(text) <= SNIPPET_CHARACTERS:
            return text, _joined(matches)
        start = max(min(_densest(matches) - _LEAD, len(text) - SNIPPET_CHARACTERS), 0)
        if start:
            start = text.find(" ", start, start + _LEAD // 2) + 1 or start
        end = start + SNIPPET_CHARACTERS
        if end < len(text):
            end = max(text.rfind(" ", end - _LEAD // 2, end), 0) or end
        before = "… " if start else ""
        shift = len(before) - start
        spans = [(max(a, start) + shift, min(b, end) + shift) for a, b in _joined(matches) if a < end and b > start]
        return before + text[start:end] + (" …" if end < len(text) else ""), spans

    def _matches(self, text: str, language: str) -> list[tuple[int, int, int]]:
        """The start and end of each match, and what it matches: a term, or below zero a phrase."""
        matches = []
        plain, missed = not (self._prefixes or self._phrases), self._terms.isdisjoint
        placed: list[tuple[str, int, int]] = []
        for token in self._tokens(text):
            terms, words = _analysed(token[0], language)
            if plain and missed(terms):
                continue
            at = token.start()
            for term, word in zip(terms, words, strict=True):
                if (term in self._terms and word.text not in self._quoted) or word.text.startswith(self._prefixes):
                    matches.append((at + word.start, at + word.end, term))
                if self._phrases and word.placed:
                    placed.append((word.text, at + word.start, at + word.end))
        spelt = [word for word, _, _ in placed]
        for number, phrase in enumerate(self._phrases, 1):
            for first in range(len(spelt) if phrase else 0):
                if spelt[first] == phrase[0] and spelt[first : first + len(phrase)] == phrase:
                    matches.append((placed[first][1], placed[first + len(phrase) - 1][2], -number))
        return sorted(matches)

    def _tokens(self, text: str) -> Iterable[re.Match[str]]:
        find = token_pattern(text).finditer
        if self._needles is None:
            return find(text)
        outline, stretches = _outline(text) + b" ", set()
        for needle in self._needles:
            at = outline.find(needle)
            while at >= 0:
                end = outline.find(b" ", at)
                stretches.add((outline.rfind(b" ", 0, at) + 1, end))
                at = outline.find(needle, end + 1)
        return [token for start, end in stretches for token in find(text, start, end)]


def _outline(text: str) -> bytes:
    """One byte for each character."""
    return text.encode("ascii", "replace").lower()


def _densest(matches: list[tuple[int, int, int]]) -> int:
    best, where = 0, 0
    for first, (start, _, _) in enumerate(matches):
        near = {what for at, _, what in matches[first : first + 30] if at < start + SNIPPET_CHARACTERS - 1.5 * _LEAD}
        if (worth := len(near) + 100 * (min(near) < 0)) > best:
            best, where = worth, start
    return where


def _joined(matches: list[tuple[int, int, int]]) -> list[Span]:
    spans: list[Span] = []
    for start, end, _ in matches:
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans
