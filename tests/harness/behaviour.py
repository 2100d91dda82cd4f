"""Members and ultra-peers in one process, with real databases and signatures, on a link that can lose messages."""

from contextlib import AsyncExitStack
from functools import cache

import numpy as np
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from msgspec import msgpack

from peer.behaviour.behaviour import Behaviour
from peer.behaviour.feedback import Feedback, Searched
from peer.behaviour.ranking import by_worth
from peer.text.query import parse
from protocol.behaviour import Resume
from protocol.errors import Unreachable
from protocol.policy import Policy
from protocol.search import Candidate, Statistics
from storage.visits import Reading
from ultrapeer.features import cells
from ultrapeer.features.group import GroupFeatures

IDS = [f"owner-{place:016x}" for place in range(100)]


@cache
def key_of(name):
    """Short, so that tests sign quickly."""
    return rsa.generate_private_key(65537, 1024)


def hits():
    return [Candidate(place, 1000.0 / (place + 1) ** 2, [document]) for place, document in enumerate(IDS)]


def places(candidates):
    return [candidate.digest for candidate in candidates]


def totals(group):
    """Everything in every ledger's cells, released or not."""
    rows = group._ledgers.database.reader.execute("SELECT used, held FROM cells").fetchall()
    return cells.rows_of(b"".join(used + held for used, held in rows)).sum(axis=0, dtype=np.int64)


async def copy(source, target):
    for part in source.changes(target.versions()):
        await target.merge(msgpack.decode(msgpack.encode(part), type=type(part)))


class Wire:
    """`lose` may say "request" or "reply" for each message."""

    def __init__(self, group, name, lose=lambda request: None, held=lambda term, document: True):
        self.group, self.name, self.lose, self.held = group, name, lose, held
        self.sent = []

    async def request(self, request, seconds):
        request = msgpack.decode(msgpack.encode(request), type=type(request))
        self.sent.append(request)
        if (lost := self.lose(request)) == "request":
            raise Unreachable("lost")
        if isinstance(request, Resume):
            reply = self.group.resume(self.name)
        else:
            reply = await self.group.contribute(request, self.name, key_of(self.name).public_key(), self.held)
        if lost:
            raise Unreachable("lost")
        return reply


class Member:
    def __init__(self, name, behaviour, private):
        self.name, self.behaviour, self.private = name, behaviour, private

    async def read(self, query, visits, *, shown=IDS[:10], contributing=True, scope="network", **more):
        """`visits` gives a place its display time, or its features."""
        readings = [
            Reading(id=IDS[place], **(visit if isinstance(visit, dict) else {"dwell_s": visit}))
            for place, visit in visits.items()
        ]
        feedback = Feedback(query, scope, shown=shown, visits=readings, **more)
        return await self.behaviour.record(feedback, Searched(parse(query, ("en",))), contributing=contributing)

    async def contribute(self, group, **wire):
        return await self.send(Wire(group, self.name, **wire))

    async def send(self, wire):
        return await self.behaviour.contribute(wire, wire.group.policy, key_of(self.name))

    def search(self, text, mode, group=None, task="", candidates=None):
        query = parse(text, ("en",))
        statistics = Statistics(1000, 50_000, [100] * len(query.terms))
        candidates = candidates or hits()
        if mode != "pp":
            candidates = group.stage(query, statistics, self.behaviour.taste(mode, task, group.policy))(candidates)
        if mode in ("pp", "default"):
            candidates = self.behaviour.stage(query, task, statistics, alone=mode == "pp")(candidates)
        return by_worth(candidates)


class Bench(AsyncExitStack):
    """Opening a name again stands for a restart."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    def _home(self, name):
        (self.folder / name).mkdir(exist_ok=True)
        return self.folder / name

    async def member(self, name):
        private = set()
        behaviour = await Behaviour.open(self._home(name), lambda document: document not in private)
        self.push_async_callback(behaviour.close)
        return Member(name, behaviour, private)

    async def group(self, name="ultrapeer", *, writing=True, **policy):
        group = await GroupFeatures.open(self._home(name), Policy(cell_key=b"secret", **policy), writing=writing)
        self.push_async_callback(group.close)
        return group

    async def all_read(self, group, names, query, visits, **more):
        for name in names:
            member = await self.member(name)
            await member.read(query, visits, **more)
            await member.contribute(group)


@pytest.fixture
async def bench(tmp_path):
    async with Bench(tmp_path) as opened:
        yield opened
