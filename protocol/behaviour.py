"""What a peer contributes to its group's features, and how ledgers of them are copied between nodes."""

from typing import Annotated, Literal

from msgspec import Meta

from protocol.message import Count, Hash, Message, Name, Request, hash_of
from protocol.policy import Policy

FEATURES = (
    *("dwell_s", "scroll_depth", "scroll_turns"),
    *("selections", "copies", "prints", "downloads", "bookmarks", "returns", "external"),
)
"""In the order of geometry's columns and of a stored cell's."""

UNIT = 1000
"""Cells hold integers: this many to one expected open, one standard deviation or one action."""

MAX_STEMS = 16
MAX_VOTES = 4000
EVERYTHING = 0

TENTATIVE = "-tentative"
"""Ends the source of a reason that rests on so few opens that one dishonest member could have made the difference."""

Value = Annotated[int, Meta(ge=-(2**31), le=2**31)]


def task_pool(task: str) -> int:
    return hash_of(task.encode(), b"task")


def pools(policy: Policy, stems: list[int], task: str) -> list[int]:
    """What a search's evidence is filed under. A search with no listed task falls back on its stems."""
    if policy.pooling == "everything":
        return [EVERYTHING]
    if policy.pooling == "tasks" and task in policy.tasks:
        return [task_pool(task)]
    return stems[:MAX_STEMS]


def cell_key(policy: Policy, pool: int) -> int:
    return hash_of(pool.to_bytes(8), policy.cell_key[:64])


class Vote(Message):
    """One member's part in one cell: the document was shown, and was opened if there are `features`."""

    pool: Hash
    document: Name
    expected: Value
    features: Annotated[dict[Name, Value], Meta(max_length=64)] | None = None
    signature: Annotated[bytes, Meta(max_length=1024)] = b""


class Standing(Message):
    """The ledger that is being written, and the asker's last batch in it."""

    ledger: Hash
    last: Count


class Resume(Request[Standing]):
    """From a peer that is about to bind a batch."""


class Receipt(Message):
    """`unknown`: keep the batch and ask again later. `closed`: its ledger ended without it, so bind it anew."""

    outcome: Literal["counted", "unknown", "closed"]


class Contribute(Request[Receipt]):
    """A batch. It can count only in the ledger that it names, and only once there."""

    ledger: Hash
    number: Count
    votes: Annotated[list[Vote], Meta(max_length=MAX_VOTES)]


class Cell(Message):
    """One ledger's sums for one key and document.

    `held` is what was added since the cell was last refreshed, by the tags in `waiting`, and `stamp` names that state.
    `vouches` are the stamps of other ledgers' held sums that were released together with this cell's.
    `voters` gives each tag twice the month in which it was counted, plus one if it has opened the document.
    """

    key: Hash
    document: Name
    used: bytes = b""
    held: bytes = b""
    stamp: Hash = 0
    vouches: list[Hash] = []
    waiting: list[Hash] = []
    voters: dict[Hash, Count] = {}


class Ledger(Message):
    """Only its writer raises its version. Once `closed`, it never changes again."""

    id: Hash
    version: Count = 0
    closed: bool = False


class LedgerPart(Message):
    """One of the numbered parts that bring a copy from version `since` or later to `ledger`. The last has `batches`."""

    ledger: Ledger
    since: Count
    number: Count
    cells: list[Cell] = []
    batches: dict[Name, Count] | None = None
