"""Completion and "did you mean". Both read only this peer's own index, so typing sends nothing anywhere."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from itertools import compress, cycle

from peer.text.analyser import stems, term_of
from peer.text.query import terms_of
from peer.text.words import fold
from protocol.search import Query
from storage.index.index import Index
from storage.index.shelf import Shelf

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщъыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_PLAIN_WORD = re.compile(r"(?<![^\s\"+])[^\W\d_]{3,24}(?![^\s\",.?!])")
_MOST_CORRECTED = 3
_MOST_COMPLETED = 50
_MOST_COMPARED = 2000


def complete(text: str, shelves: Sequence[Shelf], limit: int = 8) -> list[str]:
    """The text, with its last word finished in the commonest ways."""
    last = re.search(r"(?<![^\s\"+-])\w{2,}\Z", text[-200:])
    if not last:
        return []
    prefix = fold(last[0])
    counts = _starting(prefix, shelves, _MOST_COMPLETED)
    words = [word for word, _ in counts.most_common() if word.isalnum() and word != prefix]
    return [text.removesuffix(last[0]) + word for word in words[:limit]]


async def corrected(text: str, frequencies: Mapping[int, int], index: Index, languages: tuple[str, ...]) -> str:
    """The query with a near word for each one that no searched document holds, or "" if there is none."""
    unknown = [
        found[0]
        for found in _PLAIN_WORD.finditer(text)
        if not any(frequencies.get(term, 1) for term in terms_of(fold(found[0]), languages))
    ]
    shelves = list(index.shelves.values())
    nearest = {
        word: await index.read_aside(_nearest, fold(word), shelves, languages) for word in unknown[:_MOST_CORRECTED]
    }
    better = {word: near for word, near in nearest.items() if near}
    return _PLAIN_WORD.sub(lambda found: better.get(found[0], found[0]), text) if better else ""


def _nearest(word: str, shelves: Sequence[Shelf], languages: tuple[str, ...]) -> str:
    letters = "".join(alphabet for alphabet in _ALPHABETS if not set(alphabet).isdisjoint(word))
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {start + letter + end[cut:] for start, end in splits for letter in ("", *letters) for cut in (0, 1)}
    edits |= {start + end[1] + end[0] + end[2:] for start, end in splits[:-2]}
    near = list(edits - {word})
    # Terms are far quicker to look up than spellings, and rule out nearly all of them.
    terms = [term for language in languages for term in map(term_of, stems(near, language))]
    query, counts = Query([(term, 1.0) for term in terms]), Counter[str]()
    for shelf in shelves:
        counts += shelf.words_among(set(compress(cycle(near), shelf.statistics(query).frequencies)))
    if counts:
        return max(counts, key=lambda each: (counts[each], each))
    return "".join(get_close_matches(word, _starting(word[:2], shelves, _MOST_COMPARED), 1, 0.8))


def _starting(prefix: str, shelves: Sequence[Shelf], most: int) -> Counter[str]:
    return sum((shelf.words_starting(prefix, most) for shelf in shelves), Counter())
