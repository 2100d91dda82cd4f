"""Names a group of results by the phrases that its members share and the other results lack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from peer.ranking.fillers import fillers_among
from peer.text.analyser import stems
from peer.text.words import TOKEN, words_of

OTHER = "Other"
READ = 500
"""Characters of each text."""
LONGEST = 32
WORD = 2
"""How many signs of an unspaced script, such as Chinese, say as much as a word."""
MOST_SIGNS = 4 * WORD
IN_TITLE = 1.5
ALWAYS = 0.8
FRAGMENT = 0.5
SECOND = 0.5
"""A second phrase joins the label if it is at least this good, beside the first."""

_JOINERS = ("", " ", "-", "'", "’", ".", "/")

Phrase = tuple[str, ...]


class _Word(NamedTuple):
    stem: str
    start: int
    end: int
    sign: bool
    filler: bool


class _Use(NamedTuple):
    """One phrase in one text: as it is written, how much it says there, and the words on either side, if any."""

    written: str
    weight: float
    before: str
    after: str


def labels_of(groups: Sequence[Sequence[int]], texts: Sequence[str], query: str, language: str) -> list[str]:
    """A different label for each group of places in `texts`."""
    asked = {word.stem for word in _words(query, language)}
    worded = [_words(text[:READ], language) for text in texts]
    holders = Counter(stem for words in worded for stem in {word.stem for word in words})
    # Reversed, so that a phrase's first use in a text is the one that is kept.
    uses = [
        dict(reversed(list(_phrases(text, words, asked, holders)))) for text, words in zip(texts, worded, strict=True)
    ]
    everywhere = Counter(phrase for used in uses for phrase in used)
    taken: set[Phrase] = set()
    labels: list[str] = []
    for group in groups:
        inside: dict[Phrase, list[_Use]] = {}
        for place in group:
            for phrase, use in reversed(uses[place].items()):
                if phrase not in taken:
                    inside.setdefault(phrase, []).append(use)
        best = _best_phrases(inside, everywhere, asked)
        taken.update(best)
        label = ", ".join(_spelling(inside[phrase]) for phrase in best)
        labels.append(label if label and label not in (*labels, OTHER) else f"Group #{len(labels) + 1}")
    return labels


def _best_phrases(inside: dict[Phrase, list[_Use]], everywhere: Counter[Phrase], asked: set[str]) -> list[Phrase]:
    worth = {phrase: _worth(uses, everywhere[phrase]) for phrase, uses in inside.items() if len(uses) > 1}
    if not worth:
        return sorted(inside, key=everywhere.__getitem__)[:1]
    first, *others = sorted(worth, key=worth.__getitem__, reverse=True)
    said = set(first) - asked
    room = LONGEST - len(_spelling(inside[first]))
    for second in others:
        if worth[second] < SECOND * worth[first]:
            break
        if said.isdisjoint(second) and len(_spelling(inside[second])) <= room:
            return [first, second]
    return [first]


def _worth(uses: list[_Use], everywhere: int) -> float:
    """Recall times precision, less one use that may be chance. A phrase that always goes on the same way is cut off."""
    worth = sum(use.weight for use in uses) * (len(uses) - 1) / everywhere
    for neighbours in ([use.before for use in uses], [use.after for use in uses]):
        if any(word and neighbours.count(word) >= ALWAYS * len(uses) for word in set(neighbours)):
            worth *= FRAGMENT
    return worth


def _spelling(uses: list[_Use]) -> str:
    """The commonest way to write it, without shouting if there is a choice."""
    ways = Counter(use.written for use in uses)
    return max(ways, key=lambda way: ways[way] / (3 if way.isupper() else 1))


def _phrases(text: str, words: list[_Word], asked: set[str], holders: Counter[str]) -> Iterator[tuple[Phrase, _Use]]:
    """Each short run of words, unbroken by punctuation, that says something that the query does not."""
    title_end = text.find("\n")
    for run in _runs(text, words):
        around = ["", *(word.stem for word in run), ""]
        for place, first in enumerate(run):
            if first.filler:
                continue
            length, telling = 0, False
            for stop, last in enumerate(run[place : place + MOST_SIGNS], place + 1):
                if stop > place + 1 and 1 in (holders[first.stem], holders[last.stem]):
                    break  # No other text can share this phrase.
                length += 1 if last.sign else WORD
                written = text[first.start : last.end]
                if length > MOST_SIGNS or len(written) > LONGEST:
                    break
                telling = telling or not (last.filler or last.stem in asked)
                if telling and not last.filler and len(written) > 1 and not written.isdigit():
                    # Two words say more than one, and a title names its subject.
                    weight = min(length / WORD, 2) ** 0.5 * (IN_TITLE if last.end <= title_end else 1)
                    if len(written) <= 3 and written.islower():
                        weight *= FRAGMENT  # In any language, this is likely a function word.
                    yield tuple(around[place + 1 : stop + 1]), _Use(written, weight, around[place], around[stop + 1])


def _runs(text: str, words: list[_Word]) -> list[list[_Word]]:
    runs: list[list[_Word]] = []
    for word in words:
        if runs and text[runs[-1][-1].end : word.start] in _JOINERS:
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _words(text: str, language: str) -> list[_Word]:
    found = [(token.start(), word) for token in TOKEN.finditer(text) for word in words_of(token[0]) if word.placed]
    spelt = [word.text for _, word in found]
    fillers = fillers_among(spelt)
    return [
        _Word(stem, start + word.start, start + word.end, word.kind == "sign", word.text in fillers)
        for (start, word), stem in zip(found, stems(spelt, language), strict=True)
    ]
