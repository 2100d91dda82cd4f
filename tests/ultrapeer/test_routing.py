"""The real index, deltas and routing, against one index with everything and against BM25 done by hand."""

import asyncio
import math
import random
from contextlib import AsyncExitStack

import pytest

from geometry.summary import Summary, difference, patched
from peer.extraction.workers import Workers
from peer.indexing.packer import Packer
from peer.text.query import parse
from protocol.content import Content, Page
from protocol.search import Ask
from spina.evaluation.collection import Indexed
from spina.evaluation.routing import Network
from storage.index.files import File
from storage.index.index import Index
from storage.index.shelf import SHARED, Owner
from ultrapeer.holders import Holdings, TermTable

WORDS = ["oak", "ash", "elm", "fir", "firn", "yew", "box", "bay", "fig"]


class InProcess(Workers):
    async def run(self, function, *arguments, seconds=None):
        return function(*arguments)


def file_of(number):
    return File(number, b"%d" % number, 1, 1, 1, "", "", "", SHARED, "1")


async def put(index, texts):
    async with Packer(index, InProcess(), SHARED, ("en",)) as packer:
        for number, text in texts.items():
            await packer.add(file_of(number), [Content([Page(text)], "record", "k", date=len(text) % 5 + 1)])
            await packer.finish(file_of(number))


def by_hand(texts, words, meets):
    """The scores of the distinct contents, best first. Every copy counts in the statistics."""
    documents = [text.split() for text in texts]
    average = max(sum(map(len, documents)) / max(len(documents), 1), 1)

    def weight(word, document):
        holders, count = sum(word in other for other in documents), document.count(word)
        idf = math.log(1 + (len(documents) - holders + 0.5) / (holders + 0.5))
        return idf * count / (count + 1.5 * (0.25 + 0.75 * len(document) / average))

    scores = [sum(weight(word, text.split()) for word in words) for text in set(texts) if meets(f" {text} ")]
    return sorted(filter(None, scores), reverse=True)


def queries(chance):
    a, b, c = chance.sample(WORDS, 3)
    yield a, [a], bool
    yield f"{a} {b} {c}", [a, b, c], bool
    yield f"{a} +{b} -{c}", [a, b], lambda text: f" {b} " in text and f" {c} " not in text
    yield f'"{a} {b}" {c}', [a, b, c], lambda text: f" {a} {b} " in text
    yield f'"{a} {b}" OR "{c}"', [a, b, c], lambda text: f" {a} {b} " in text or f" {c} " in text
    yield f"fi* {a}", None, None


@pytest.mark.parametrize("seed", range(12))
async def test_the_network_ranks_like_one_index_through_adds_edits_and_deletes(tmp_path, seed):
    chance, texts = random.Random(seed), {}
    async with AsyncExitStack() as stack:
        nodes = []
        for name in "abcdf":
            (tmp_path / name).mkdir()
            nodes.append(Indexed(await Index.open(tmp_path / name), Owner(name), {}))
            stack.push_async_callback(nodes[-1].index.close)
        *peers, central = nodes
        published, table = {peer.owner.id: Summary() for peer in peers}, TermTable()
        for _ in range(6):
            # Short texts from few words give many ties and many identical copies.
            numbers = chance.sample(range(60), 20)
            written = {
                n: " ".join(chance.choices(WORDS, range(9, 0, -1), k=chance.choice([1, 2, 2, 9]))) for n in numbers
            }
            deleted = chance.sample(sorted(texts.keys() - written.keys()), len(texts.keys() - written.keys()) // 3)
            texts = {number: text for number, text in (texts | written).items() if number not in deleted}
            for place, node in enumerate(nodes):
                await put(node.index, {n: text for n, text in written.items() if node is central or n % 4 == place})
                await node.index.remove([file_of(number) for number in deleted])
                if chance.random() < 0.4:
                    await node.index.tidy(asyncio.to_thread, purge=chance.random() < 0.5)

            network = Network(peers)
            for holder in (holders := network.holdings.holders):
                old = published[holder.owner]
                holder.summary = published[holder.owner] = patched(old, difference(old, holder.summary))
            table = TermTable([*table.summaries[-1:], *(holder.summary for holder in chance.sample(holders, 2))])
            network.holdings = Holdings(holders, table)

            for text, words, meets in queries(chance):
                for newest_first in (False, True):
                    query, depth = parse(text, ("en",), newest_first=newest_first), chance.choice([1, 3, 10])
                    alone = central.shelf.search(Ask(query, central.shelf.statistics(query), depth), central.owner)
                    together, _ = await network.search(query, depth)
                    assert [(hit.digest, hit.score, len(hit.ids)) for hit in together] == [
                        (hit.digest, hit.score, len(hit.ids)) for hit in alone
                    ]
                    every = central.shelf.search(Ask(query, central.shelf.statistics(query), 1000), central.owner)
                    assert alone == every[:depth]
                    if words and not newest_first:
                        expected = by_hand(list(texts.values()), words, meets)[:depth]
                        assert [hit.score for hit in alone] == pytest.approx(expected, rel=1e-5)


async def test_a_peer_whose_bound_is_too_low_is_not_asked_and_a_budget_says_what_it_left_out(tmp_path):
    async with AsyncExitStack() as stack:
        peers = []
        for name, text in zip("abcdef", ["oak oak oak", "oak oak", *["oak " + "ash " * 50] * 4], strict=True):
            (tmp_path / name).mkdir()
            peers.append(Indexed(await Index.open(tmp_path / name), Owner(name), {}))
            stack.push_async_callback(peers[-1].index.close)
            await put(peers[-1].index, {1: f"{text} {name}x"})
        hits, coverage = await Network(peers).search(parse("oak", ("en",)), 1)
        assert (hits[0].ids[0][0], coverage.asked, coverage.skipped) == ("a", 2, 0)
        hits, coverage = await Network(peers).search(parse("oak", ("en",)), 10, budget=2)
        assert (len(hits), coverage.asked, coverage.skipped) == (2, 2, 4)
