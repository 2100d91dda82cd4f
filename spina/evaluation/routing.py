"""Splits a collection over peers by topic, and searches it through the ultra-peer's own routing, in one process."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from statistics import mean
from typing import Any

import numpy as np
from scipy import sparse

from geometry.arrays import Floats, Ints
from peer.text.analyser import content_words
from protocol.content import Content
from protocol.message import Request
from protocol.search import Answer, Ask, Candidate, Coverage, Query
from spina.evaluation.collection import Indexed, indexed
from ultrapeer.holders import Holder, Holdings, Rows, TermTable, terms_of
from ultrapeer.routing import Prospect, Round, shortlist

_PAGE = 10
_ROUNDS = 12


def by_topic(records: Sequence[Content], peers: int, seed: int = 0) -> list[list[Content]]:
    """Spherical k-means on tf-idf."""
    texts = [" ".join([record.title, *(page.text for page in record.pages)]) for record in records]
    held = [[term for _, term in content_words(text)] for text in texts]
    _, columns = np.unique(np.array([term for terms in held for term in terms], np.int64), return_inverse=True)
    rows = np.repeat(np.arange(len(held)), [len(terms) for terms in held])
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(held), columns.max(initial=0) + 1))
    vectors = counts.log1p() * np.log((1 + len(held)) / (1 + (counts > 0).sum(axis=0)))
    vectors = sparse.csr_array(vectors / (np.sqrt((vectors**2).sum(axis=1))[:, None] + 1e-9))
    topics: Ints = np.random.default_rng(seed).integers(peers, size=len(held))
    for _ in range(_ROUNDS):
        centres = (sparse.csr_array(np.eye(peers, dtype=np.float32)[topics].T) @ vectors).toarray()
        topics = (vectors @ (centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9)).T).argmax(axis=1)
    return [[records[i] for i in np.flatnonzero(topics == topic).tolist()] for topic in range(peers)]


@dataclass
class _Direct:
    """Stands where a link to a peer would."""

    peer: Indexed

    def send(self, request: Request[Any]) -> asyncio.Future[Any]:
        assert isinstance(request, Ask)
        answer = asyncio.get_running_loop().create_future()
        answer.set_result(Answer(self.peer.shelf.search(request, self.peer.owner)))
        return answer


class Network:
    def __init__(self, peers: Sequence[Indexed]) -> None:
        holders = [Holder(_Direct(peer), peer.owner.id, summary=peer.shelf.summary()) for peer in peers]
        self.holdings = Holdings(holders, TermTable([holder.summary for holder in holders]))
        self.names = {id: name for peer in peers for id, name in peer.names.items()}

    async def search(
        self, query: Query, depth: int = _PAGE, budget: int = 0, *, cori: bool = False
    ) -> tuple[list[Candidate], Coverage]:
        rows = self.holdings.look_up(terms_of(query))
        ask = Ask(query, self.holdings.statistics(query, rows), depth, seconds=3600, budget=budget)
        prospects = shortlist(self.holdings, ask, rows, groups=False)
        if cori:
            beliefs = dict(zip(self.holdings.holders, self._cori(rows), strict=True))
            prospects = [Prospect(0, np.inf, p.holder, 0) for p in sorted(prospects, key=lambda p: beliefs[p.holder])]
        round = Round(ask, prospects, str, patience=ask.seconds)
        return await round.run(), round.coverage

    def _cori(self, rows: Rows) -> Floats:
        """Callan's belief in each peer, with the usual constants."""
        words = np.array([summary.length for summary in self.holdings.summaries], float)
        peers, holding = len(words), np.bincount(rows.terms)[rows.terms]
        share = rows.frequencies / (rows.frequencies + 50 + 150 * words[rows.holders] / words.mean())
        return np.bincount(rows.holders, share * np.log((peers + 0.5) / holding) / np.log(peers + 1), peers) * 1.0


@asynccontextmanager
async def network_of(shares: Sequence[Sequence[Content]], languages: tuple[str, ...]) -> AsyncIterator[Network]:
    async with AsyncExitStack() as stack:
        peers = [await stack.enter_async_context(indexed(share, languages, f"{n:x}")) for n, share in enumerate(shares)]
        yield Network(peers)


async def trade_off(network: Network, queries: Sequence[Query], budgets: Sequence[int]) -> str:
    """How many peers an exact top 10 needs, and how much of it each budget keeps."""
    peers = len(network.holdings.holders)
    exact = [(query, *await network.search(query)) for query in queries]
    if not (exact := [result for result in exact if result[1]]):
        return "No query has a hit."
    holding = mean(len(set(network.holdings.look_up(terms_of(query)).holders.tolist())) for query, _, _ in exact)
    asked = mean(coverage.asked for _, _, coverage in exact)
    lines = [
        f"An exact top {_PAGE} asks {asked / peers:.1%} of {peers} peers; {holding / peers:.1%} hold a query term.",
        f"Share of the exact top {_PAGE} that a budget keeps:",
        "peers   SPINA   CORI",
    ]
    for budget in budgets:
        kept: dict[bool, list[float]] = {False: [], True: []}
        for query, best, _ in exact:
            for cori, shares in kept.items():
                found, _ = await network.search(query, budget=budget, cori=cori)
                shares.append(len({hit.digest for hit in found} & {hit.digest for hit in best}) / len(best))
        lines.append(f"{budget:>5}   {mean(kept[False]):.3f}   {mean(kept[True]):.3f}")
    return "\n".join(lines)
