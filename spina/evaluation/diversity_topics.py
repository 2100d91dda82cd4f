"""Ambiguous queries with their results and subtopic judgments, in the layout of the AMBIENT collection."""

import html
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, field

from peer.text.vectors import vector_of
from protocol.errors import BadInput
from protocol.search import Candidate
from spina.evaluation.tables import read_table


class _Query(Struct):
    id: str
    description: str


class _Result(Struct):
    id: str
    title: str
    snippet: str = ""


class _Judgment(Struct):
    subtopic: str = field(name="subTopicID")
    result: str = field(name="resultID")


@dataclass
class Topic:
    """Each list has an item for each result, in the engine's order."""

    id: str
    query: str
    results: list[str]
    texts: list[str]
    vectors: list[bytes]
    subtopics: list[set[str]]

    def candidates(self) -> list[Candidate]:
        """New ones each time, as stages change them. A candidate's digest is its place in the engine's order."""
        return [Candidate(place, 0, [self.results[place]], vector=vector) for place, vector in enumerate(self.vectors)]


def read_topics(folder: Path) -> list[Topic]:
    """The topics that have a judged result."""
    for name in ("STRel.txt", "results.txt", "topics.txt"):
        if not (folder / name).is_file():
            raise BadInput(f"{folder} has no {name}; give a folder in the layout of the AMBIENT collection")
    judged: dict[str, set[str]] = defaultdict(set)
    for judgment in read_table(folder / "STRel.txt", _Judgment):
        judged[judgment.result].add(judgment.subtopic)
    ranked = _ranked_by_topic(folder / "results.txt")
    topics = []
    for query in read_table(folder / "topics.txt", _Query):
        hits = [hit for _, hit in sorted(ranked[query.id].items())]
        results = [hit.id for hit in hits]
        # The source escapes its entities twice.
        texts = [html.unescape(html.unescape(f"{hit.title}\n{hit.snippet}")) for hit in hits]
        if any(subtopics := [judged[result] for result in results]):
            topics.append(Topic(query.id, query.description, results, texts, list(map(vector_of, texts)), subtopics))
    if not topics:
        raise BadInput(f"no topic in {folder} has a judged result; check that the ids in its files agree")
    return topics


def _ranked_by_topic(path: Path) -> defaultdict[str, dict[int, _Result]]:
    ranked = defaultdict[str, dict[int, _Result]](dict)
    for result in read_table(path, _Result):
        topic, _, rank = result.id.rpartition(".")
        if not topic or not rank.isdecimal() or int(rank) in ranked[topic]:
            raise BadInput(f"{path} has the id {result.id[:80]!r}; give each result its own TOPIC.RANK, such as 1.10")
        ranked[topic][int(rank)] = result
    return ranked
