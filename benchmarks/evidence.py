"""Gives a network a long history about the very queries that are then timed."""

import asyncio
import random

from benchmarks.behaviour import filled
from benchmarks.measuring import Http
from peer.text.query import parse
from protocol.behaviour import Cell, cell_key
from spina.demo.network import LocalNetwork, Node
from storage.ledgers import Ledgers
from storage.members import Members

_BATCH = 50_000


def add_history(
    network: LocalNetwork, ultrapeer: Node, asker: Node, queries: list[str], cells: int, visits: int
) -> None:
    """Each query gets cells for all its candidates, and a share of the visits. Cells about other things fill up."""
    http, chance, pairs = Http.to(asker), random.Random(0), list[tuple[int, str]]()
    for query in queries:
        ids = [hit["id"] for hit in http.search(query, limit=100)["hits"]]
        pairs += [(term, id) for term, _ in parse(query, ("en",)).terms for id in ids]
        read = [{"id": id, "dwell_s": chance.expovariate(0.03)} for id in ids[: -(-visits // len(queries))]]
        http.call("POST", "/api/feedback", {"query": query, "scope": "network", "shown": ids[:10], "visits": read})
    pairs = list(dict.fromkeys(pairs))[:cells]
    pairs += [(number // 20, f"{number % 50:020x}-{number:016x}") for number in range(cells - len(pairs))]
    ultrapeer.stop()
    asyncio.run(_write_cells(ultrapeer, pairs))
    ultrapeer.start()
    network.wait(
        lambda: ultrapeer.answering and ultrapeer.get("/api/status")["peers"] == len(network.nodes) - 1, "peers"
    )
    network.wait_until_ready()


async def _write_cells(ultrapeer: Node, pairs: list[tuple[int, str]]) -> None:
    members, ledgers = await Members.open(ultrapeer.home.path), await Ledgers.open(ultrapeer.home.path / "ledgers.db")
    policy, like = members.load().policy, filled(2)
    for start in range(0, len(pairs), _BATCH):
        ledger = ledgers.mine()
        assert policy and ledger
        batch = [Cell(cell_key(policy, term), id, like.used, voters=like.voters) for term, id in pairs[start:][:_BATCH]]
        await ledgers.write(ledger, "benchmark", start + 1, batch)
    await members.close()
    await ledgers.database.close()
