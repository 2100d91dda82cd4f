"""The query language. It has no syntax errors: whatever is not an operator is searched for as text."""

import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import cast, get_args

from msgspec import Struct

from peer.text.analyser import stems, term_of
from peer.text.stopwords import STOPWORDS
from peer.text.words import LONGEST, Word, fold, token_pattern, tokens_of, words_of
from protocol.errors import BadInput
from protocol.search import MAX_CONDITIONS, MAX_TERMS, Condition, Filter, Query

MAX_CHARACTERS = 10_000
SHORTEST_PREFIX = 2
OPERATORS = "AND", "OR", "NOT"

_PART = re.compile(
    rf"""(?P<sign>[+-](?=\S))?
    (?:(?P<filter>(?i:{"|".join(get_args(Filter))})):(?=[^\s:]))?
    (?:["“”„«](?P<quoted>[^"“”„«»]*)["“”»]|(?P<bare>\S[^\s"“„«]*))""",
    re.VERBOSE,
)
_PLAIN = re.compile(f"[a-z]{{1,{LONGEST}}}")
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


class _Part(Struct):
    """One thing that the user asked for. `required` says whether a hit must meet its condition."""

    sign: str
    condition: Condition
    required: bool = False
    words: list[tuple[str, float]] = []
    prefix: str = ""
    emphatic: bool = False


def parse(text: str, languages: tuple[str, ...], *, newest_first: bool = False) -> Query:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"the query is longer than {MAX_CHARACTERS:,} characters; shorten it")
    groups: list[list[_Part]] = []
    joining = False
    for found in _PART.finditer(_with_signs(text.encode(errors="replace").decode())):
        if found[0] == "OR" and groups and not joining:
            joining = True
        elif part := _plain(found[0], languages) or _filter(found) or _text(found, languages, not text.isupper()):
            if joining and "-" not in (part.sign, groups[-1][0].sign):
                groups[-1].append(part)
            else:
                groups.append([part])
            joining = False
    return _query(groups, languages, newest_first)


def _with_signs(text: str) -> str:
    """AND and NOT are other ways to write + and -, unless most words are in capitals, as in a pasted title."""
    if "AND" not in text and "NOT" not in text:
        return text
    parts = [found[0] for found in _PART.finditer(text)]
    words = [part for part in parts if part not in OPERATORS]
    if not words or 2 * sum(map(str.isupper, words)) > len(words):
        return text
    signed: list[str] = []
    for before, part, after in zip(["", *parts], parts, [*parts[1:], ""], strict=False):
        if after and (part == "NOT" or (part == "AND" and before)):
            continue
        sign = "-" if before == "NOT" else "+" if after == "AND" or (before == "AND" and signed) else ""
        signed.append(part if part[0] in "+-" else sign + part)
    return " ".join(signed)


def _query(groups: list[list[_Part]], languages: tuple[str, ...], newest_first: bool) -> Query:
    required, excluded, wanted = list[list[Condition]](), list[Condition](), list[_Part]()
    for group in groups:
        if group[0].sign == "-":
            excluded.append(group[0].condition)
            continue
        wanted += group
        if any(part.required for part in group):
            required.append([part.condition for part in group])
    prefixes = {part.prefix for part in wanted if part.prefix}
    boosts = _boosts(wanted, languages)
    conditions = [*excluded, *chain.from_iterable(required)]
    longest = max([len(condition.words) for condition in conditions]) if conditions else 0
    if max(len(boosts), longest) > MAX_TERMS or len(conditions) + len(prefixes) > MAX_CONDITIONS:
        raise BadInput(f"the query has over {MAX_TERMS:,} terms or {MAX_CONDITIONS} operators; shorten it")
    return Query(sorted(boosts.items()), sorted(prefixes), required, excluded, newest_first or not (boosts or prefixes))


def _boosts(parts: list[_Part], languages: tuple[str, ...]) -> dict[int, float]:
    """Function words count only where nothing else does."""
    words = [(word, boost) for part in parts for word, boost in part.words if part.emphatic or word not in STOPWORDS]
    if not words and not any(part.prefix for part in parts):
        words = [pair for part in parts for pair in part.words]
    boosts: dict[int, float] = {}
    for word, boost in words:
        for term in terms_of(word, languages):
            boosts[term] = boosts.get(term, 0) + boost
    return boosts


@lru_cache(maxsize=10_000)
def terms_of(word: str, languages: tuple[str, ...]) -> list[int]:
    """A query word is stemmed in every language of the network."""
    spellings = [word]
    if "de" in languages:
        spellings.append(re.sub("(?<![aeq])([aou])e", r"\1", word))
    found = set[str]()
    for language in languages:
        found.update(stems(spellings, language))
    return list(map(term_of, found))


def _plain(text: str, languages: tuple[str, ...]) -> _Part | None:
    """Most of what people type, and nothing in it needs looking into."""
    if not _PLAIN.fullmatch(text):
        return None
    return _Part("", Condition("terms", terms=terms_of(text, languages)), False, [(text, 1.0)])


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


def _text(found: re.Match[str], languages: tuple[str, ...], mixed_case: bool) -> _Part | None:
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


def _scored(words: list[Word]) -> list[tuple[str, float]]:
    """Pairs stand for the signs in them. A whole form outweighs its parts, however often those are repeated."""
    paired = {edge for word in words if word.kind == "pair" for edge in (word.start, -word.end)}
    alone = [word for word in words if word.kind != "sign" or not {word.start, -word.end} & paired]
    share = 0.25 / (len(words) - 1) if words and words[-1].kind == "whole" else 1.0
    return [(word.text, 1.0 if word.kind == "whole" else share) for word in alone]
