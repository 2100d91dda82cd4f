"""Turns words into terms. One analyser serves documents, queries and summaries."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import Stemmer

from peer.text.stopwords import STOPWORDS
from peer.text.words import tokens_of, words_of
from protocol.errors import BadInput
from protocol.message import hash_of

ANALYSER_VERSION = 1
"""Raise it whenever the same text would give other terms: every index is then rebuilt from its stored text."""

_STEMMED = (
    "ar:arabic ca:catalan da:danish de:german el:greek en:english es:spanish et:estonian eu:basque fi:finnish "
    "fr:french ga:irish hi:hindi hu:hungarian hy:armenian id:indonesian it:italian lt:lithuanian ne:nepali nl:dutch "
    "no:norwegian pt:portuguese ro:romanian ru:russian sr:serbian sv:swedish ta:tamil tr:turkish"
)
_UNSTEMMED = "zh:chinese ja:japanese ko:korean th:thai he:hebrew cs:czech pl:polish uk:ukrainian vi:vietnamese"
_SNOWBALL = dict(pair.split(":") for pair in _STEMMED.split())
LANGUAGES = _SNOWBALL | dict(pair.split(":") for pair in _UNSTEMMED.split())


def language_codes(listed: str) -> tuple[str, ...]:
    """ISO 639-1 codes, from a list of codes or English names."""
    names = listed.replace(",", " ").split() or [listed]
    codes = {name: code for code, name in LANGUAGES.items()} | {code: code for code in LANGUAGES}
    for name in names:
        if name.lower() not in codes:
            raise BadInput(f"{name!r} is not a known language; choose from {', '.join(sorted(LANGUAGES))}")
    return tuple(dict.fromkeys(codes[name.lower()] for name in names))


def analysis_name(languages: Sequence[str]) -> str:
    """Equal names mean equal terms for the same text."""
    return f"{ANALYSER_VERSION}:{','.join(languages)}"


def term_of(stem: str) -> int:
    """A term is 63 bits of its stem's hash, so that sets of terms are plain arrays."""
    return hash_of(stem.encode(errors="replace"))


@cache
def _stemmer(language: str, thread: int) -> Any:
    return Stemmer.Stemmer(_SNOWBALL[language], 0)


def stems(words: Sequence[str], language: str) -> list[str]:
    if language not in _SNOWBALL:
        return list(words)
    stemmed = _stemmer(language, threading.get_ident()).stemWords(words)
    return [stem if word.isalpha() else word for word, stem in zip(words, stemmed, strict=True)]


@cache
def _detector(languages: tuple[str, ...]) -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages(list(languages))
    return detector


def language_of(text: str, languages: tuple[str, ...]) -> str:
    """Which of the network's languages a document is stemmed in."""
    return languages[0] if len(languages) == 1 else str(_detector(languages).classify(text[:2000].lower())[0])


def content_words(text: str, language: str = "en") -> Iterator[tuple[str, int]]:
    """The words that say what a text is about, each with its term."""
    words = [
        word.text
        for token in tokens_of(text)
        for word in words_of(token)
        if word.kind in ("word", "pair") and word.text not in STOPWORDS
    ]
    return zip(words, map(term_of, stems(words, language)), strict=True)
