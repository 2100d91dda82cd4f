"""A test collection in the BEIR layout, indexed by the same code that indexes a peer's records."""

import asyncio
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from peer.extraction.records import read_records
from peer.indexing.packing import Entry, pack
from peer.text.query import OPERATORS, parse
from peer.text.words import tokens_of
from protocol.content import Content
from protocol.errors import BadInput
from protocol.search import RERANK_DEPTH, Ask, Candidate, Query, document_id
from spina.evaluation.tables import read_table
from storage.index.index import Index
from storage.index.shelf import SHARED, Owner, Shelf

_BATCH = 20_000


class _Judgment(msgspec.Struct, rename="kebab"):
    query_id: str
    corpus_id: str
    score: int


@dataclass
class Collection:
    records: list[Content]
    queries: dict[str, str]
    judgments: dict[str, dict[str, int]]

    @classmethod
    def read(cls, folder: Path) -> "Collection":
        for name in ("corpus.jsonl", "queries.jsonl", "qrels/test.tsv"):
            if not (folder / name).is_file():
                raise BadInput(f"{folder} has no {name}; give a collection in the BEIR layout")
        judgments: dict[str, dict[str, int]] = defaultdict(dict)
        for judgment in read_table(folder / "qrels/test.tsv", _Judgment):
            judgments[judgment.query_id][judgment.corpus_id] = judgment.score
        queries = {
            query.key: " ".join(page.text for page in query.pages)
            for query in _records(folder / "queries.jsonl")
            if query.key in judgments
        }
        return cls(_records(folder / "corpus.jsonl"), queries, dict(judgments))


def _records(path: Path) -> list[Content]:
    records = []
    for batch in read_records(path):
        for record in batch:
            if isinstance(record, Content):
                records.append(record)
            elif record.reason != "unsupported":  # That is an unclear date, which no ranking here reads.
                raise BadInput(f"{path}, {record.key}: {record.detail}; {record.advice}")
    return records


def as_words(text: str, languages: tuple[str, ...]) -> Query:
    """Test queries are prose: their dashes, quotation marks and capitals are not meant as operators."""
    return parse(" ".join(token for token in tokens_of(text) if token not in OPERATORS), languages)


@dataclass
class Indexed:
    """`names` leads from a candidate's ids back to the records' own."""

    index: Index
    owner: Owner
    names: dict[str, str]

    @property
    def shelf(self) -> Shelf:
        return self.index.shelf(SHARED)

    def search(self, query: Query, depth: int = RERANK_DEPTH) -> list[Candidate]:
        if not query.scored:
            return []
        return self.shelf.search(Ask(query, self.shelf.statistics(query), depth, vectors=True), self.owner)


@asynccontextmanager
async def indexed(
    records: Sequence[Content], languages: tuple[str, ...], owner: str = "test"
) -> AsyncIterator[Indexed]:
    with tempfile.TemporaryDirectory(prefix="spina-") as folder:
        index = await Index.open(Path(folder))
        try:
            for start in range(0, len(records), _BATCH):
                entry = Entry(list(records[start : start + _BATCH]))
                parcel = index.parcel(SHARED, len(entry.contents))
                pack(parcel, [msgspec.msgpack.encode(entry)], languages)
                await index.add(parcel)
            await index.tidy(asyncio.to_thread)
            rows = index.database.reader.execute("SELECT id, key FROM documents")
            yield Indexed(index, Owner(owner), {document_id(owner, number): key for number, key in rows})
        finally:
            await index.close()
