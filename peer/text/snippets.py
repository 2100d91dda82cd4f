"""Marks where a query matches a text, and cuts out the best part."""

from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

from peer.text.analyser import stems, term_of
from peer.text.words import JOINERS, Word, token_pattern, words_of
from protocol.search import Query

SNIPPET_CHARACTERS = 240
_LEAD = 60
_JOINING = set(JOINERS)
# A text's outline has one byte for each character: its words in lower case, and `?` for whatever is beyond ASCII.
_WORDS = bytes(code if bytes([code]).isalnum() else ord(" ") for code in range(256)).lower()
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
        plain = [{word.encode() for word in words if word.isascii()} for words in spellings]
        if all(_JOINING.isdisjoint(word) for words in spellings for word in words):
            self._plain = [
                (b" " + (commonprefix(list(words)) or b""), words, term)  # noqa: RUF071
                for words, (term, _) in zip(plain, query.terms, strict=True)
                if words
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
        spans = [(max(a, start) + shift, min(b, end) + shift) for a, b in _joined(matches) if a < end and b > start]
        return before + text[start:end] + (" …" if end < len(text) else ""), spans

    def _matches(self, text: str, language: str) -> list[tuple[int, int, int]]:
        """The start and end of each match, and what it matches: a term, or below zero a phrase."""
        if self._plain is None:
            return sorted(self._analyse(text, language, 0, len(text)))
        matches, simple = [], text.isascii()
        outline = b" " + text.encode("ascii", "replace").translate(_WORDS if simple else _WORDS_AND_MORE) + b" "
        for start, words, term in self._plain:
            end = 0
            while 0 <= (at := outline.find(start, end)) < len(text):
                end = outline.find(b" ", at + 1)
                if outline[at + 1 : end] in words:
                    matches.append((at, end - 1, term))
        end = 0
        while not simple and (at := outline.find(b"?", end)) >= 0:
            end = outline.find(b" ", at)
            matches += self._analyse(text, language, outline.rfind(b" ", 0, at), end - 1)
        return sorted(matches)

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
    best, where = 0, 0
    if matches and matches[-1][0] - matches[0][0] < SNIPPET_CHARACTERS - 1.5 * _LEAD:
        return matches[0][0]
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
