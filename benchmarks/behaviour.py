"""What behaviour adds to a search, and what recording, contributing and copying cost.

python -m benchmarks.behaviour [CELLS VISITS]
"""

import asyncio
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives.asymmetric import rsa

from peer.behaviour.behaviour import Behaviour
from peer.behaviour.feedback import Feedback, Searched
from peer.behaviour.ranking import by_worth
from peer.behaviour.votes import signed
from protocol.behaviour import Cell, Contribute, Vote, cell_key
from protocol.policy import Policy
from protocol.search import Candidate, Query, Statistics
from storage.ledgers import Ledgers
from storage.visits import Reading, Report, Visit
from ultrapeer.features import cells
from ultrapeer.features.group import GroupFeatures

POLICY = Policy(cell_key=b"benchmark")
ROUNDS = 200
CHANCE = random.Random(0)


@contextmanager
def timed(what: str, rounds: int = 1) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"  {what:64}{1000 * (time.process_time() - start) / rounds:10.2f} ms of CPU")


def document(topic: int, place: int) -> str:
    return f"{topic % 50:08x}-{hash((topic, place)) % 2**64:016x}"


def query_of(topic: int, stems: int) -> Query:
    return Query([(6 * topic + stem + 1, 1.0) for stem in range(stems)])


def filled(months: int) -> Cell:
    cell = Cell(0, "")
    for month in range(cells.this_month() - months + 1, cells.this_month() + 1):
        for member in range(3):
            features = {"dwell_s": 500, "scroll_depth": 300, "scroll_turns": -200} if member else None
            cells.add(cell, [], Vote(0, "", 200, features), 3 * month + member, month, 3)
    return cell


async def fill_cells(folder: Path, size: int) -> int:
    """Topic 0 has a year of evidence on all 100 candidates under 6 stems. The others have 20 under 3, for 2 months."""
    ledgers, topics = await Ledgers.open(folder / "ledgers.db"), max(size // 60, 2)
    await ledgers.hand_over(close=False, begin=True)
    busy, usual = filled(12), filled(2)
    for first in range(0, topics, 1000):
        batch = [
            Cell(cell_key(POLICY, term), document(topic, place), like.used, voters=like.voters)
            for topic in range(first, min(first + 1000, topics))
            for like in [usual if topic else busy]
            for term, _ in query_of(topic, 3 if topic else 6).terms
            for place in range(20 if topic else 100)
        ]
        ledger = ledgers.mine()
        assert ledger
        await ledgers.write(ledger, "member", first + 1, batch)
    await ledgers.database.close()
    return topics


def report(number: int, topic: int) -> Report:
    now = time.time()
    visits = [
        Visit(
            id=document(topic, place), time=now, dwell_s=CHANCE.expovariate(0.03), snippet="x" * 250, vector=bytes(432)
        )
        for place in CHANCE.sample(range(10 if topic else 100), 2)
    ]
    terms, shown = [term for term, _ in query_of(topic, 3).terms], [document(topic, place) for place in range(10)]
    return Report(str(number), now, "three query words", "", terms, shown, visits)


def search(group: GroupFeatures, behaviour: Behaviour, what: str, topics: list[int], stems: int) -> None:
    statistics, seconds = Statistics(10**6, 10**8, [1000] * stems), []
    for topic in topics:
        query, candidates = (
            query_of(topic, stems),
            [Candidate(at, 100 - at, [document(topic, at)]) for at in range(100)],
        )
        start = time.thread_time()
        candidates = group.stage(query, statistics, behaviour.taste("default", "", POLICY))(candidates)
        by_worth(behaviour.stage(query, "", statistics)(candidates))
        seconds.append(time.thread_time() - start)
    print(f"  {what:64}{1000 * np.median(seconds):10.2f} ms of CPU")


async def measure(folder: Path, size: int, visits: int) -> None:
    print(f"{size:,} cells and {visits:,} visits")
    topics = await fill_cells(folder, size)
    group, behaviour = await GroupFeatures.open(folder, POLICY), await Behaviour.open(folder, bool)
    await behaviour.adopt([report(n, CHANCE.randrange(min(topics, 1000)) if n % 20 else 0) for n in range(visits // 2)])
    await behaviour.close()
    with timed("opening the history"):
        behaviour = await Behaviour.open(folder, bool)
    usual = [CHANCE.randrange(1, min(topics, 1000)) for _ in range(ROUNDS)]
    search(group, behaviour, "all stages, no evidence", [topics + topic for topic in usual], 3)
    search(group, behaviour, "all stages, 3 stems and 20 results with evidence", usual, 3)
    search(group, behaviour, "all stages, 6 stems and a year's evidence on all 100 results", [0] * ROUNDS, 6)
    with timed("recording a report", 34):
        for topic in range(topics, topics + 34):
            shown = [document(topic, place) for place in range(10)]
            feedback = Feedback("query", "network", shown=shown, visits=[Reading(id=shown[4], dwell_s=60)])
            await behaviour.record(feedback, Searched(query_of(topic, 3)), contributing=True)
    key = rsa.generate_private_key(65537, 2048)
    with timed("making and signing 1,020 votes"):
        votes = signed(behaviour.outbox.pending(POLICY), POLICY, key)
    with timed("verifying and adding them"):
        await group.contribute(Contribute(group.resume("me").ledger, 1, votes), "me", key.public_key(), lambda *_: True)
    (folder / "standby").mkdir()
    standby = await GroupFeatures.open(folder / "standby", POLICY, writing=False)
    with timed("copying every cell to a standby"):
        for part in group.changes({}):
            await standby.merge(part)
    print(f"  {'the cells on disk':64}{(folder / 'ledgers.db').stat().st_size / 1e6:10.2f} MB")
    for each in (group, standby, behaviour):
        await each.close()


if __name__ == "__main__":
    for cell_count, visit_count in [map(int, sys.argv[1:])] if sys.argv[1:] else [(1000, 100), (1_000_000, 10_000)]:
        with tempfile.TemporaryDirectory() as scratch:
            asyncio.run(measure(Path(scratch), cell_count, visit_count))
