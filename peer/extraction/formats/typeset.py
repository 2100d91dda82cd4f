"""Turns lines of print back into running text."""

import re
from collections.abc import Callable
from itertools import pairwise
from statistics import median

SPLIT = "\ufffe"
"""What pdfium puts for a hyphen at the end of a line."""

_SPLIT_WORD = re.compile(rf"\b(\w+){SPLIT}(?=(\w+))")
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_RIGHT_TO_LEFT = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT_WORD = re.compile(f"[{_RIGHT_TO_LEFT}]+")
_RIGHT_TO_LEFT_RUN = re.compile(
    rf"(?<![{_RIGHT_TO_LEFT}])[{_RIGHT_TO_LEFT}]++(?:[^\r\n{_RIGHT_TO_LEFT}A-Za-z]+[{_RIGHT_TO_LEFT}]+)+"
)
_PIECE = re.compile(rf"[{_RIGHT_TO_LEFT}]+|\d+(?:[.,:/]\d+)*|.")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
_FULL_LINE = 0.8


def unsplit(pages: list[str]) -> list[str]:
    """Rejoins split words. The hyphen stays before a capital or digit, or if the document has it there elsewhere."""
    whole = "\n".join(pages).lower()
    compounds = {word.strip(".,;:()") for word in whole.split() if "-" in word} if SPLIT in whole else set()

    def mend(found: re.Match[str]) -> str:
        is_compound = not found[2][0].islower() or f"{found[1]}-{found[2]}".lower() in compounds
        return found[1] + "-" * is_compound

    return [_SPLIT_WORD.sub(mend, page) if SPLIT in page else page for page in pages]


def reflow(text: str) -> str:
    """Joins a line to the next where it wrapped, and leaves a blank line where a short one ends a sentence."""
    lines = [line.strip() for line in text.splitlines()]
    full = _FULL_LINE * max(median([len(line) for line in lines if line] or [0]), 20)
    pieces = lines[:1]
    for line, following in pairwise(lines):
        if not line or not following:
            gap = "\n"
        elif len(line) < full:
            gap = "\n\n" if line[-1] in ".!?:。" else "\n"
        elif _UNSPACED.match(line[-1] + following[0]):
            gap = ""
        else:
            gap = " " if following[0].islower() or line[-1] == "," else "\n"
        pieces += gap, following
    return "".join(pieces)


def in_reading_order(text: str, left_edge: Callable[[int], float]) -> str:
    """pdfium may give Arabic and Hebrew letters, or words, from left to right. Their places on the page tell."""

    def runs_rightwards(found: re.Match[str]) -> bool:
        return left_edge(found.start()) < left_edge(found.end() - 1)

    def turn_letters(word: re.Match[str]) -> str:
        letters = list(word[0])
        for pair in _ALEF_LAM.finditer(word[0]):
            # One glyph for both letters is the ligature, which is lam and then alef.
            if left_edge(word.start() + pair.start()) == left_edge(word.start() + pair.start() + 1):
                letters[pair.start() : pair.end()] = pair[0][::-1], ""
        return "".join(reversed(letters) if runs_rightwards(word) else letters)

    def turn_words(run: re.Match[str]) -> str:
        return "".join(reversed(_PIECE.findall(run[0]))) if runs_rightwards(run) else run[0]

    return _RIGHT_TO_LEFT_RUN.sub(turn_words, _RIGHT_TO_LEFT_WORD.sub(turn_letters, text))
