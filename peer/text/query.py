"""The query language. It has no syntax errors: whatever is not an operator is searched for as text."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from typing import cast, get_args

from peer.text.analyser import stems, term_of
from peer.text.stopwords import STOPWORDS
from peer.text.words import Word, fold, token_pattern, tokens_of, words_of
from protocol.errors import BadInput
from protocol.search import MAX_CONDITIONS, MAX_TERMS, Condition, Filter, Query

MAX_CHARACTERS = 10_000
SHORTEST_PREFIX = 2

_PART = re.compile(
    rf"""(?P<sign>[+-](?=\S))?
    (?:(?P<filter>(?i:{"|".join(get_args(Filter))})):(?=[^\s:]))?
    (?:["“”„«](?P<quoted>[^"“”„«»]*)["“”»]|(?P<bare>\S[^\s"“„«]*))""",
    re.VERBOSE,
)
_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_TYPES = [
    names.split()
    for names in (
        "word doc docx odt rtf",
        "sheet xls xlsx xlsm ods csv tsv",
        "slides ppt pptx odp",
        "mail eml mbox msg",
        "text txt md",
        "image jpg jpeg png gif tif tiff heic webp",
    )
]
_SAME_TYPE = [["html", "htm", "xhtml"], ["md", "markdown"], ["jpg", "jpeg"], ["tif", "tiff"], ["mail", "email"]]


@dataclass
class _Part:
    """One thing that the user asked for. `required` says whether a hit must meet its condition."""

    sign: str
    condition: Condition
    required: bool = False
    words: list[tuple[Word, float]] = field(default_factory=list)
    prefix: str = ""
    emphatic: bool = False


def parse(text: str, languages: tuple[str, ...], *, newest_first: bool = False) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"the query is longer than {MAX_CHARACTERS:,} characters; shorten it")
    groups: list[list[_Part]] = []
    joining = False
    for found in _PART.finditer(text.encode(errors="replace").decode()):
        if found[0] == "OR" and groups and not joining:
            joining = True
        elif part := _filter(found) or _text(found, languages, mixed_case=not text.isupper()):
            if joining and "-" not in (part.sign, groups[-1][0].sign):
                groups[-1].append(part)
            else:
                groups.append([part])
            joining = False

    wanted = [part for group in groups for part in group if part.sign != "-"]
    words = [(word, boost, part.emphatic) for part in wanted for word, boost in part.words]
    prefixes = sorted({part.prefix for part in wanted if part.prefix})
    telling = [(word, boost) for word, boost, emphatic in words if emphatic or word.text not in STOPWORDS]
    boosts: Counter[int] = Counter()
    for word, boost in telling if telling or prefixes else [(word, boost) for word, boost, _ in words]:
        for term in terms_of(word.text, languages):
            boosts[term] += boost  # type: ignore[assignment]
    required = [
        [part.condition for part in group]
        for group in groups
        if group[0].sign != "-" and any(part.required for part in group)
    ]
    excluded = [group[0].condition for group in groups if group[0].sign == "-"]
    conditions = [condition for group in (*required, excluded) for condition in group]
    if (
        max([len(boosts), *(len(condition.words) for condition in conditions)]) > MAX_TERMS
        or len(conditions) + len(prefixes) > MAX_CONDITIONS
    ):
        raise BadInput(f"the query has over {MAX_TERMS:,} terms or {MAX_CONDITIONS} operators; shorten it")
    scored = bool(boosts or prefixes)
    return Query(sorted(boosts.items()), prefixes, required, excluded, newest_first or not scored)


@lru_cache(maxsize=10_000)
def terms_of(word: str, languages: tuple[str, ...]) -> list[int]:
    """A query word is stemmed in every language of the network."""
    spellings = [word]
    if "de" in languages:
        spellings.append(re.sub("(?<![aeq])([aou])e", r"\1", word))
    return [term_of(stem) for stem in {stem for language in languages for stem in stems(spellings, language)}]


def _filter(found: re.Match[str]) -> _Part | None:
    if not found["filter"]:
        return None
    kind = cast(Filter, fold(found["filter"]))
    value = fold(found["bare"] or found["quoted"]).strip()
    condition = Condition(kind, [value])
    if kind in ("after", "before"):
        try:
            numbers = [int(number or 1) for number in _DATE.fullmatch(value).groups()]  # type: ignore[union-attr]
            condition = Condition(kind, date=int(datetime(numbers[0], numbers[1], numbers[2], tzinfo=UTC).timestamp()))
        except (AttributeError, ValueError):
            return None
    elif kind == "type":
        value = value.lstrip("*.")
        names = next((names for names in _SAME_TYPE if value in names), [value])
        condition.words = [*names, *(name for family in _TYPES if family[0] in names for name in family[1:])]
    elif kind == "in":
        condition.words = ["/" + value.replace("\\", "/").strip("/") + "/"]
    elif kind != "peer":
        condition.words = value.replace("*", " ").replace(",", " ").split()[:32] or [""]
    return _Part(found["sign"] or "", condition, required=True) if value else None


def _text(found: re.Match[str], languages: tuple[str, ...], *, mixed_case: bool) -> _Part | None:
    sign = found["sign"] or ""
    quoted = found["quoted"] is not None and not found["filter"]
    text = found["quoted"] if quoted else found[0][len(sign) :]
    tokens = [words_of(token) for token in tokens_of(text)]
    placed = [word.text for words in tokens for word in words if word.placed]
    if not placed:
        return None
    scored = [pair for words in tokens for pair in _scored(words)]
    last = tokens[-1][-1] if tokens[-1] else None
    if not quoted and last and text.endswith("*") and token_pattern(text).fullmatch(text.rstrip("*")):
        prefix = last.text if last.kind == "whole" or len(placed) == 1 else ""
        if len(prefix) >= SHORTEST_PREFIX:
            return _Part(sign, Condition("prefix", [prefix[:200]]), sign == "+", prefix=prefix[:200])
    if last and last.kind == "whole" and len(placed) == 1:
        condition = Condition("phrase", [last.text])
    elif quoted or len(placed) > 1:
        condition = Condition("phrase", placed)
    else:
        condition = Condition("terms", terms=terms_of(placed[0], languages))
    # Capitals set "vitamin A" and "IT policy" apart from the stopwords that they look like.
    capitals = mixed_case and text.isupper() and text != "I" and (len(text) > 1 or found.start() > 0)
    return _Part(
        sign, condition, quoted or sign == "+", scored, emphatic=len(placed) == 1 and (capitals or sign == "+")
    )


def _scored(words: list[Word]) -> list[tuple[Word, float]]:
    """Pairs stand for the signs in them. A whole form outweighs its parts, however often those are repeated."""
    paired = {edge for word in words if word.kind == "pair" for edge in (word.start, -word.end)}
    alone = [word for word in words if word.kind != "sign" or not {word.start, -word.end} & paired]
    share = 0.25 / (len(words) - 1) if words and words[-1].kind == "whole" else 1.0
    return [(word, 1.0 if word.kind == "whole" else share) for word in alone]
