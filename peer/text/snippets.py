"""Marks where a query matches a text, and cuts out the best part."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

from peer.text.analyser import stems, term_of
from peer.text.words import JOINERS, Word, token_pattern, words_of
from protocol.search import Query

SNIPPET_CHARACTERS = 240
_LEAD = 60
_WINDOW = SNIPPET_CHARACTERS - 3 * _LEAD // 2
_SPACE = ord(" ")
_JOINING = set(JOINERS)
# A text's outline has one byte for each character: its words in lower case, and `?` for whatever is beyond ASCII.
_WORDS = bytes(code if bytes([code]).isalnum() else _SPACE for code in range(256)).lower()
_WORDS_AND_MORE = _WORDS[: ord("?")] + b"?" + _WORDS[ord("?") + 1 :]

Span = tuple[int, int]


@lru_cache(maxsize=5000)
def _analysed(token: str, language: str) -> tuple[tuple[int, ...], list[Word]]:
    words = words_of(token)
    return tuple(map(term_of, stems([word.text for word in words], language))), words


class Highlighter:
    """If the `spellings` of each term are known, plain words are simply looked for, and only the rest is analysed."""

    def __init__(self, query: Query, spellings: Sequence[Sequence[str]] | None = None) -> None:
        self._terms = {term for term, _ in query.terms}
        self._prefixes = tuple(query.prefixes)
        self._phrases = query.phrases
        self._quoted = {word for phrase in self._phrases for word in phrase}
        self._plain: list[tuple[bytes, set[bytes], int]] | None = None
        if spellings is None or self._prefixes or self._phrases:
            return
        if _JOINING.isdisjoint("".join(map("".join, spellings))):
            self._plain = [
                (b" " + (commonprefix(list(plain)) or b""), plain, term)  # noqa: RUF071
                for words, (term, _) in zip(spellings, query.terms, strict=True)
                if (plain := set(map(str.encode, filter(str.isascii, words))))
            ]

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
        shown = _joined(matches[: bisect_left(matches, (end,))])
        spans = [(max(a, start) + shift, min(b, end) + shift) for a, b in shown if b > start]
        return before + text[start:end] + (" …" if end < len(text) else ""), spans

    def _matches(self, text: str, language: str) -> list[tuple[int, int, int]]:
        """The start and end of each match, and what it matches: a term, or below zero a phrase."""
        if self._plain is None:
            return sorted(self._analyse(text, language, 0, len(text)))
        matches, simple = [], text.isascii()
        outline = f" {text} ".encode("ascii", "replace").translate(_WORDS if simple else _WORDS_AND_MORE)
        find, last = outline.find, len(text)
        for start, words, term in self._plain:
            at = find(start)
            while 0 <= at < last:
                end = find(_SPACE, at + 1)
                if outline[at + 1 : end] in words:
                    matches.append((at, end - 1, term))
                at = find(start, end)
        end = 0
        while not simple and (at := find(b"?", end)) >= 0:
            end = find(_SPACE, at)
            matches += self._analyse(text, language, outline.rfind(_SPACE, 0, at), end - 1)
        matches.sort()
        return matches

    def _analyse(self, text: str, language: str, start: int, end: int) -> list[tuple[int, int, int]]:
        matches = []
        plain, missed = not (self._prefixes or self._phrases), self._terms.isdisjoint
        placed: list[tuple[str, int, int]] = []
        for token in token_pattern(text).finditer(text, start, end):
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
        return matches


def _densest(matches: list[tuple[int, int, int]]) -> int:
    if not matches:
        return 0
    starts, _, whats = zip(*matches, strict=True)
    best, where, utmost = 0, 0, _worth(whats)
    for first, start in enumerate(starts):
        if (worth := _worth(whats[first : bisect_left(starts, start + _WINDOW)])) > best:
            best, where = worth, start
            if best == utmost:
                break
    return where


def _worth(matched: Sequence[int]) -> int:
    return len(set(matched)) + 100 * (min(matched) < 0)


def _joined(matches: list[tuple[int, int, int]]) -> list[Span]:
    spans: list[Span] = []
    reached = -1
    for start, end, _ in matches:
        if end > reached:
            spans.append((start if start > reached else spans.pop()[0], end))
            reached = end
    return spans
