"""Cuts text into words, folded so that case, accents and ligatures make no difference."""

import re
import unicodedata
from itertools import pairwise

from msgspec import Struct

_MARKS = "".join(
    chr(code) for code in (*range(0x300, 0x1E00), 0x3099, 0x309A) if unicodedata.category(chr(code))[0] == "M"
)
_INVISIBLE = "\u00ad\u200c\u200d\u2060"
# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u2fdf\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\u1100-\u11ff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_LETTER = rf"[\w{_MARKS}{_INVISIBLE}\u2e80-\u2fdf]"
JOINERS = "_-./@+#"
"""Besides letters and digits, the ASCII characters that a token can hold."""

TOKEN = re.compile(rf"{_LETTER}+(?:[-./@+]{_LETTER}+)*(?:\+\+|#(?!\w))?")
"""Words and what joins them, such as `kim@example.org`. The same token always holds the same words."""
_ASCII_TOKEN = re.compile(TOKEN.pattern.replace(_LETTER, r"\w"), re.ASCII)

_WORD = re.compile(
    rf"(?P<sign>[\u1100-\u1112][\u1161-\u11ff]+|[{_UNSPACED}][\u3099\u309a\uff9e\uff9f]?)"
    rf"|[^\W_{_UNSPACED}](?:[^\W_{_UNSPACED}]|[{_MARKS}{_INVISIBLE}])*"
)
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_CODE = re.compile(r"[@/_+#]|\d[-.]|[-.]\d|\w\w\.\w\w")
_ACCENTS = re.compile(rf"(?<=[a-zα-ω])[\u0300-\u036f]+|[\u0301\u0591-\u05c7\u0640\u064b-\u0652\u0670{_INVISIBLE}]")
_PLAIN = str.maketrans(
    {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "ħ": "h", "ё": "е"}
)
LONGEST = 256
PLACED = "word", "sign"


class Word(Struct, frozen=True, gc=False):
    """A word and its span within a token.

    Only a `word` or a `sign` (one character of an unspaced script) takes a position, and phrases are made of those.
    A `pair` of signs, or the `whole` of a token such as `C++`, shares the position of the word before it.
    """

    text: str
    start: int
    end: int
    kind: str = "word"

    @property
    def placed(self) -> bool:
        return self.kind in PLACED


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold()))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def token_pattern(text: str) -> re.Pattern[str]:
    """The same tokens either way, but the ASCII tables are quicker."""
    return _ASCII_TOKEN if text.isascii() else TOKEN


def tokens_of(text: str) -> list[str]:
    return token_pattern(text).findall(text)


def words_of(token: str) -> list[Word]:
    if not token.isascii():
        words = _unicode_words(token)
        if any(word.kind != "word" for word in words):
            return words
    elif token.isalnum():
        return [Word(token[:LONGEST].lower(), 0, len(token))]
    else:
        words = [Word(found[0][:LONGEST], *found.span()) for found in _ASCII_WORD.finditer(token.lower())]
    if words and len(token) <= LONGEST and _CODE.search(token):
        words.append(Word(fold(token), 0, len(token), "whole"))
    return words


def _unicode_words(token: str) -> list[Word]:
    parts = [
        Word(text, *found.span(), found.lastgroup or "word")
        for found in _WORD.finditer(token)
        if (text := fold(found[0][:LONGEST]))
    ]
    words = parts[:1]
    for before, word in pairwise(parts):
        if before.kind == word.kind == "sign" and before.end == word.start:
            words.append(Word(before.text + word.text, before.start, word.end, "pair"))
        words.append(word)
    return words


def phrase_of(text: str) -> list[str]:
    return [word.text for token in tokens_of(text) for word in words_of(token) if word.placed]
