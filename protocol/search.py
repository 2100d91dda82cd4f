"""The messages of a search, and the one shape of a ranking stage."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, field

from protocol.message import Amount, Count, Hash, Message, Name, Request

RERANK_DEPTH = 100
MAX_DEPTH = 1000
MAX_TERMS = 2048
MAX_CONDITIONS = 64
MAX_COPIES = 20

Depth = Annotated[int, Meta(ge=1, le=MAX_DEPTH)]
Weights = Annotated[list[tuple[Hash, Annotated[float, Meta(gt=0, le=1e6)]]], Meta(max_length=MAX_TERMS)]
Signed = Annotated[float, Meta(ge=-1e15, le=1e15)]
Date = Annotated[int, Meta(ge=-(2**40), le=2**40)]
Filter = Literal["name", "type", "in", "peer", "author", "after", "before"]


def document_id(owner: str, number: int) -> str:
    return f"{owner}-{number:016x}"


def owner_of(document: str) -> str:
    return document.partition("-")[0]


class Condition(Message):
    """Something that a document meets or not. It never changes a score."""

    kind: Literal["terms", "phrase", "prefix", Filter]
    words: Annotated[list[str], Meta(max_length=MAX_TERMS)] = []
    terms: Annotated[list[Hash], Meta(max_length=MAX_TERMS)] = []
    date: Date = 0


Conditions = Annotated[list[Condition], Meta(max_length=MAX_CONDITIONS)]


class Query(Message):
    """An analysed query. A hit holds a term or a prefix, meets one of each `required` group, and no `excluded`."""

    terms: Weights = []
    prefixes: Annotated[list[Name], Meta(max_length=MAX_CONDITIONS)] = []
    required: Annotated[list[Conditions], Meta(max_length=MAX_CONDITIONS)] = []
    excluded: Conditions = []
    newest_first: bool = False

    @property
    def scored(self) -> bool:
        """False for a query of filters alone, which lists the asker's own documents and nobody else's."""
        return bool(self.terms or self.prefixes)

    @property
    def phrases(self) -> list[list[str]]:
        return [condition.words for group in self.required for condition in group if condition.kind == "phrase"]

    @property
    def heavy(self) -> bool:
        """Whether it may take long enough to be worth a thread."""
        return bool(self.prefixes or self.required or self.excluded or self.newest_first or len(self.terms) > 32)


class Statistics(Message):
    """What scoring needs to know of a collection. `frequencies` follows the query's terms."""

    documents: Count = 0
    length: Count = 0
    frequencies: list[Count] = []

    def plus(self, other: "Statistics") -> "Statistics":
        frequencies = [mine + theirs for mine, theirs in zip(self.frequencies, other.frequencies, strict=True)]
        return Statistics(self.documents + other.documents, self.length + other.length, frequencies)


class Reason(Message):
    """What one source of evidence did to a hit: up if `effect` is positive. `text` says it in plain words."""

    source: Name
    effect: Signed
    text: str


class Candidate(Message):
    """One content, with the ids of its identical copies.

    `score` is what its content earns. `lift` is what behaviour adds to the worth of its place in that order.
    `type` and a hash of the `folder` come with the `vector`.
    """

    digest: Hash
    score: Amount
    ids: Annotated[list[Name], Meta(min_length=1)]
    date: Date = 0
    vector: bytes = b""
    embedding: bytes = b""
    lift: Signed = 0.0
    why: list[Reason] = []
    private: bool = False
    type: Name = ""
    folder: Hash = 0


Stage = Callable[[list[Candidate]], list[Candidate]]
"""Candidates in, best first; the same candidates out, best first. A stage may change them in place."""


class Coverage(Message):
    """Who took part in a search. Only members who share something are counted or named."""

    known: Count = 0
    asked: Count = 0
    answered: Count = 0
    offline: list[Name] = []
    silent: list[Name] = []
    indexing: list[Name] = []
    skipped: Count = 0
    route: list[Name] = []


class Answer(Message):
    candidates: list[Candidate] = []
    summary: Count = 0
    coverage: Coverage | None = None


class Ask(Request[Answer]):
    """To whoever holds documents: your best `depth` contents that reach `floor`, under these statistics."""

    query: Query
    statistics: Statistics
    depth: Depth
    floor: Amount = 0.0
    vectors: bool = False
    embeddings: Name = ""
    seconds: Amount = 0.0
    shelf: Name = ""
    budget: Count = 0


class Results(Message):
    candidates: list[Candidate]
    statistics: Statistics
    coverage: Coverage


class Taste(Message):
    """How the asker wants the group's behaviour applied. It stops at the asker's own ultra-peer."""

    mode: Literal["pg", "gg", "default"]
    model: Annotated[list[int], Meta(max_length=64)] = []
    task: Name = ""


class Search(Request[Results]):
    """From a peer to its ultra-peer: the network's best `depth` contents."""

    query: Query
    depth: Depth
    vectors: bool = False
    embeddings: Name = ""
    taste: Taste | None = None
    budget: Count = 0
    analysis: Name = ""


class Snippet(Message):
    """Plain text. `highlights` count code points, and `passage` numbers the part of the document it is from."""

    text: str = ""
    highlights: list[tuple[Count, Count]] = []
    page: str = ""
    passage: Count = 0


class Description(Message):
    id: Name
    name: str
    peer: Name
    type: str
    title: str = ""
    author: str = ""
    date: Date = 0
    url: str = ""
    size: Count = 0
    digest: Hash = 0
    snippet: Snippet = field(default_factory=Snippet)


class Describe(Request[list[Description]]):
    """Relayed to the owners. Unknown and private ids are both left out of the reply."""

    ids: Annotated[list[Name], Meta(max_length=MAX_DEPTH * MAX_COPIES)]
    query: Query = field(default_factory=Query)
    seconds: Amount = 1.0
