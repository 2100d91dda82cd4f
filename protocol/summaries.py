"""Keeps a summary current at the other end of a link, by numbered deltas."""

import asyncio

import numpy as np
from msgspec import field

from geometry.bm25 import KNOTS
from geometry.summary import Summary, difference, patched, stack
from protocol.errors import Violation
from protocol.link import Link
from protocol.message import Count, Message, Name, Request

MAX_SUMMARY_TERMS = 50_000_000
_TERMS_PER_MESSAGE = 50_000
_SECONDS = 60.0


class Standing(Message):
    """What goes with a summary: whose documents it covers, and how they were analysed.

    Of the `owners`, some may be still `indexing`, some away but `mirrored`, and of those some only `partly`.
    A mirror names the `manifest` that it has acted on.
    """

    owners: list[Name] = []
    indexing: list[Name] = []
    mirrored: list[Name] = []
    partly: list[Name] = []
    analysis: Name = ""
    manifest: Name = ""


class Publish(Request[None]):
    """Part of the delta that leads from summary `base` to summary `number`. It takes effect with its `last` part."""

    base: Count = 0
    number: Count = 0
    documents: Count = 0
    length: Count = 0
    terms: bytes = b""
    frequencies: bytes = b""
    costs: bytes = b""
    last: bool = False
    standing: Standing = field(default_factory=Standing)
    shelf: Name = ""


class Publisher:
    """The sending end. A new link starts from the empty summary, number 0."""

    def __init__(self, link: Link, shelf: str = "") -> None:
        self._link = link
        self._shelf = shelf
        self.summary = Summary()
        self.number = 0
        self.standing: Standing | None = None

    async def publish(self, summary: Summary, number: int, standing: Standing) -> None:
        changes = await asyncio.to_thread(difference, self.summary, summary)
        for start in range(0, max(len(changes.terms), 1), _TERMS_PER_MESSAGE):
            part = changes.only(slice(start, start + _TERMS_PER_MESSAGE))
            arrays = part.terms.astype("<i8"), part.frequencies.astype("<u4"), part.costs.astype("<f2")
            terms, frequencies, costs = (array.tobytes() for array in arrays)
            last = start + _TERMS_PER_MESSAGE >= len(changes.terms)
            totals = summary.documents, summary.length
            message = Publish(self.number, number, *totals, terms, frequencies, costs, last, standing, self._shelf)
            await self._link.request(message, _SECONDS)
        self.summary, self.number, self.standing = summary, number, standing


class Subscriber:
    """The receiving end, with no I/O."""

    def __init__(self) -> None:
        self.summary = Summary()
        self.number = 0
        self._parts: list[Summary] = []

    def receive(self, message: Publish) -> bool:
        """Whether the summary is now a new one."""
        if self.number and not message.base:
            # A mirror that was erased and is held again starts afresh on the same link.
            self.summary, self.number, self._parts = Summary(), 0, []
        if message.base != self.number:
            raise Violation(f"a delta from summary {message.base}, but the last one was {self.number}")
        self._parts.append(_changes(message))
        if len(self.summary.terms) + sum(len(part.terms) for part in self._parts) > MAX_SUMMARY_TERMS:
            raise Violation(f"a summary of over {MAX_SUMMARY_TERMS:,} terms")
        if message.last:
            changes = stack(self._parts)[0]
            if (np.diff(changes.terms) <= 0).any():
                raise Violation("a delta that repeats a term")
            whole = Summary(message.documents, message.length, changes.terms, changes.frequencies, changes.costs)
            self.summary, self.number, self._parts = patched(self.summary, whole), message.number, []
        return message.last


def _changes(message: Publish) -> Summary:
    size = len(message.terms) // 8
    if [len(message.terms), len(message.frequencies), len(message.costs)] != [8 * size, 4 * size, 2 * KNOTS * size]:
        raise Violation("a delta whose arrays differ in length")
    terms, frequencies = np.frombuffer(message.terms, "<i8"), np.frombuffer(message.frequencies, "<u4")
    costs = np.frombuffer(message.costs, "<f2").reshape(-1, KNOTS)
    # Every bit pattern from 0x7C00 up is negative, infinite or not a number.
    if (terms < 0).any() or (frequencies > message.documents).any() or (costs.view("<u2") >= 0x7C00).any():
        raise Violation("a delta with impossible values")
    if max(message.documents, message.length >> 16) >= 2**32:
        raise Violation("a summary of impossible size")
    return Summary(0, 0, terms, frequencies, costs)
