"""Completion and "did you mean". Both read only this peer's own index, so typing sends nothing anywhere."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

from peer.text.query import terms_of
from peer.text.words import fold
from storage.index.index import Index
from storage.index.segment import Segment

_ALPHABETS = ("abcdefghijklmnopqrstuvwxyz", "абвгдежзийклмнопрстуфхцчшщъыьэюя", "αβγδεζηθικλμνξοπρστυφχψω")
_PLAIN_WORD = re.compile(r"(?<![^\s\"+])[^\W\d_]{3,24}(?![^\s\",.?!])")
_MOST_CORRECTED = 3
_MOST_COMPARED = 2000


def complete(text: str, segments: Sequence[Segment], limit: int = 8) -> list[str]:
    """The text, with its last word finished in the commonest ways."""
    last = re.search(r"(?<![^\s\"+-])\w{2,}\Z", text[-200:])
    if not last:
        return []
    prefix = fold(last[0])
    counts = _counts((segment, segment.vocabulary.starting(prefix)) for segment in segments)
    words = [word for word, _ in counts.most_common() if word.isalnum() and word != prefix]
    return [text.removesuffix(last[0]) + word for word in words[:limit]]


async def corrected(text: str, frequencies: Mapping[int, int], index: Index, languages: tuple[str, ...]) -> str:
    """The query with a near word for each one that no searched document holds, or "" if there is none."""
    unknown = [
        found[0]
        for found in _PLAIN_WORD.finditer(text)
        if not any(frequencies.get(term, 1) for term in terms_of(fold(found[0]), languages))
    ]
    nearest = {word: await index.read_aside(_nearest, fold(word), index.segments) for word in unknown[:_MOST_CORRECTED]}
    better = {word: near for word, near in nearest.items() if near}
    return _PLAIN_WORD.sub(lambda found: better.get(found[0], found[0]), text) if better else ""


def _nearest(word: str, segments: Sequence[Segment]) -> str:
    letters = "".join(alphabet for alphabet in _ALPHABETS if not set(alphabet).isdisjoint(word))
    splits = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {start + letter + end[cut:] for start, end in splits for letter in ("", *letters) for cut in (0, 1)}
    edits |= {start + end[1] + end[0] + end[2:] for start, end in splits[:-2]}
    counts = _counts(
        (segment, entries) for segment in segments for entries in segment.vocabulary.holding(edits - {word})
    )
    if counts:
        return max(counts, key=lambda near: (counts[near], near))
    alike = _counts(((segment, segment.vocabulary.starting(word[:2])) for segment in segments), _MOST_COMPARED)
    return "".join(get_close_matches(word, alike, 1, 0.8))


def _counts(places: Iterable[tuple[Segment, range]], most: int = 50) -> Counter[str]:
    """How often the commonest of these words occur. A word whose documents were all deleted is left out."""
    counts: Counter[str] = Counter()
    for segment, entries in places:
        sizes = segment.occurrences(entries)
        for place in sizes.argsort(kind="stable")[-most:].tolist():
            if sizes[place]:
                counts[segment.vocabulary[entries.start + place]] += int(sizes[place])
    return counts
