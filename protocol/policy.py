"""What a network decides for all its members."""

from typing import Annotated, Literal

from msgspec import Meta

from protocol.message import Message, Name


class Policy(Message):
    languages: Annotated[tuple[Name, ...], Meta(min_length=1, max_length=16)] = ("en",)
    min_contributors: Annotated[int, Meta(ge=1)] = 3
    pooling: Literal["queries", "tasks", "everything"] = "queries"
    tasks: list[Name] = []
    cell_key: bytes = b""
