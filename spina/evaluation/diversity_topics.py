"""Ambiguous queries with their results and subtopic judgments, in the layout of the AMBIENT collection."""

import html
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from peer.extraction.decoding import decode
from peer.text.vectors import vector_of
from protocol.errors import BadInput
from protocol.search import Candidate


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
    judged: dict[str, set[str]] = defaultdict(set)
    for _, (subtopic, result) in _rows(folder / "STRel.txt", "subTopicID", "resultID"):
        judged[result].add(subtopic)
    ranked: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
    for where, (result, title, snippet) in _rows(folder / "results.txt", "ID", "title", "snippet"):
        topic, _, rank = result.rpartition(".")
        if not topic or not rank.isdecimal() or int(rank) in ranked[topic]:
            raise BadInput(f"{where} has the id {result!r}; give each result its own TOPIC.RANK, such as 1.10")
        # The source escapes its entities twice.
        ranked[topic][int(rank)] = result, html.unescape(html.unescape(f"{title}\n{snippet}"))
    topics = []
    for _, (topic, query) in _rows(folder / "topics.txt", "ID", "description"):
        hits = [hit for _, hit in sorted(ranked[topic].items())]
        results, texts = [result for result, _ in hits], [text for _, text in hits]
        if any(subtopics := [judged[result] for result in results]):
            topics.append(Topic(topic, query, results, texts, [vector_of(text) for text in texts], subtopics))
    if not topics:
        raise BadInput(f"no topic in {folder} has a judged result; check that the ids in its files agree")
    return topics


def _rows(path: Path, *columns: str) -> Iterator[tuple[str, list[str]]]:
    """Where each row is, and its cells in these columns. Cells are never quoted."""
    if not path.is_file():
        raise BadInput(f"{path.parent} has no {path.name}; give a folder in the layout of the AMBIENT collection")
    lines = enumerate(io.StringIO(decode(path.read_bytes()), newline=None), 1)
    rows = [(number, [cell.strip() for cell in line.split("\t")]) for number, line in lines if line.strip()]
    header = [name.lower() for name in rows[0][1]] if rows else []
    if not {name.lower() for name in columns} <= set(header):
        raise BadInput(f"{path} must start with a tab-separated header that names {', '.join(columns)}")
    places = [header.index(name.lower()) for name in columns]
    for number, cells in rows[1:]:
        if len(cells) < 2:
            raise BadInput(f"line {number} of {path} has one column; separate its columns with tabs")
        yield f"line {number} of {path}", [cells[place] if place < len(cells) else "" for place in places]
