"""What a search asks for, and what it gives back. These are the shapes of the HTTP API."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from protocol.errors import BadInput
from protocol.message import Name
from protocol.search import MAX_DEPTH, RERANK_DEPTH, Reason

MODES = ("default", "text", "pp", "pg", "gg", "semantic", "joint")
Ids = Annotated[list[Name], Meta(max_length=RERANK_DEPTH)]


class SearchRequest(Struct):
    q: str = ""
    limit: Annotated[int, Meta(ge=1, le=MAX_DEPTH)] = 10
    offset: Annotated[int, Meta(ge=0, le=MAX_DEPTH)] = 0
    rank: str = "default"
    scope: Literal["network", "local"] | None = None
    sort: Literal["relevance", "date"] = "relevance"
    task: Name = ""
    budget: Annotated[int, Meta(ge=0, le=10**6)] = 0
    like: Ids = []
    unlike: Ids = []
    diverse: Name = ""
    seen: Ids = []
    fold: bool = False
    stalls: bool = False
    stall: str = ""

    def __post_init__(self) -> None:
        if self.rank not in MODES:
            raise BadInput(f"there is no ranking called {self.rank[:40]!r}; choose from {', '.join(MODES)}")
        if self.offset + self.limit > MAX_DEPTH:
            raise BadInput(f"only the best {MAX_DEPTH:,} hits can be paged through; narrow the search")

    @property
    def regroups(self) -> bool:
        """Whether the best hits are rearranged by how much they are alike."""
        return bool(self.diverse or self.fold or self.stalls or self.stall)


class Location(Struct):
    id: str
    name: str
    peer: str
    url: str = ""
    private: bool = False


class Hit(Struct):
    """`highlights` are offsets into `snippet`, in code points. `date` is in seconds since 1970."""

    id: str
    name: str
    title: str
    peer: str
    locations: list[Location]
    score: float
    snippet: str
    highlights: list[tuple[int, int]]
    why: list[Reason]
    page: str
    passage: int
    type: str
    author: str
    date: int
    size: int
    url: str
    own: bool
    private: bool
    drafts: list[Location]


class Network(Struct):
    """`offline` members were not waited for, and `silent` ones did not answer. `reasons` say why it is incomplete."""

    known: int = 0
    asked: int = 0
    answered: int = 0
    offline: list[str] = []
    silent: list[str] = []
    complete: bool = True
    approximate: bool = False
    reasons: list[str] = []
    route: list[str] = []


class StallView(Struct):
    label: str
    other: bool
    size: int
    exemplar: Hit
    hits: list[Hit]


class SearchReply(Struct):
    """`scope` is what was really searched. `more` says that a further page may hold hits."""

    hits: list[Hit]
    network: Network
    scope: str = "local"
    more: bool = False
    hint: str = ""
    did_you_mean: str = ""
    related: list[str] = []
    stalls: list[StallView] = []
