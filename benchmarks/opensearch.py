"""The two back ends side by side: `python -m benchmarks.opensearch URL COPIES COLLECTION...`.

The collections are indexed COPIES times over, each time less another share of their words, so that no two documents are
identical. Each query is asked whole and as three of its words, and every result must agree to the last bit.
"""

import asyncio
import random
import secrets
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from peer.extraction.workers import Workers
from peer.text.analyser import content_words
from peer.text.query import parse
from protocol.content import Content, Page
from protocol.search import Candidate, Query
from spina.evaluation.collection import Collection, Indexed, as_words, indexed
from storage.opensearch.cluster import Cluster
from storage.opensearch.setting import Setting
from storage.opensearch.shipper import Shipper

LANGUAGES = ("en",)
QUERIES = 150


def thinned(records: Sequence[Content], copies: int) -> list[Content]:
    chance = random.Random(0)
    texts = [f"{record.title} {' '.join(page.text for page in record.pages)}".split() for record in records]
    return [
        Content(
            [Page(" ".join([word for word in words if not copy or chance.random() < 0.8]))], "record", f"{copy}/{n}"
        )
        for copy in range(copies)
        for n, words in enumerate(texts)
    ]


def workloads(texts: Sequence[str]) -> dict[str, tuple[int, list[Query]]]:
    chance = random.Random(0)
    worded = [(text, words) for text in texts if len(words := [word for word, _ in content_words(text)]) >= 3]
    chosen = chance.sample(worded, min(QUERIES, len(worded)))
    short = [parse(" ".join(chance.sample(words, 3)), LANGUAGES) for _, words in chosen]
    return {
        "three words, best 10": (10, short),
        "three words, best 100": (100, short),
        "whole queries, best 10": (10, [as_words(text, LANGUAGES) for text, _ in chosen]),
        "a phrase, best 10": (10, [parse(f'"{words[0]} {words[1]}"', LANGUAGES) for _, words in chosen]),
        "a word and a prefix, best 10": (10, [parse(f"{words[0]} {words[1][:4]}*", LANGUAGES) for _, words in chosen]),
    }


def timed(index: Indexed, depth: int, queries: Sequence[Query]) -> tuple[str, list[list[tuple[int, float]]]]:
    """The second of two passes counts."""
    for _ in range(2):
        seconds, results = [], list[list[Candidate]]()
        for query in queries:
            began = time.perf_counter()
            results.append(index.search(query, depth))
            seconds.append(time.perf_counter() - began)
    median, slow = np.percentile(seconds, [50, 95]) * 1000
    return f"{median:.1f} ({slow:.1f})", [[(hit.digest, hit.score) for hit in hits] for hits in results]


def used_megabytes(index: Indexed) -> float:
    reader = index.index.database.reader
    pages, free, size = (
        reader.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return float((pages - free) * size / 1e6)


async def main(url: str, copies: int, folders: Sequence[Path]) -> None:
    collections = [Collection.read(folder) for folder in folders]
    records = thinned([record for collection in collections for record in collection.records], copies)
    work = workloads([text for collection in collections for text in collection.queries.values()])
    cluster, workers = Cluster(Setting([url], prefix="spina-benchmark"), secrets.token_hex(4)), Workers(1)
    async with indexed(records, LANGUAGES) as index:
        local, size = {name: timed(index, *each) for name, each in work.items()}, used_megabytes(index)
        shipper, began = Shipper(index.index, cluster, workers.run), time.perf_counter()
        await shipper.start()
        try:
            while not shipper.ready:
                if shipper.problem:
                    sys.exit(shipper.problem)
                await asyncio.sleep(0.1)
            print(f"{len(records):,} documents shipped in {time.perf_counter() - began:.0f} s")
            print(f"index.db in use: {size:.0f} MB before, {used_megabytes(index):.0f} MB after")
            print("| ms: median (95th percentile) | SQLite | OpenSearch | identical |\n| --- | --- | --- | --- |")
            for name, each in work.items():
                figure, results = await asyncio.to_thread(timed, index, *each)
                same = sum(mine == theirs for mine, theirs in zip(local[name][1], results, strict=True))
                print(f"| {name} | {local[name][0]} | {figure} | {same} of {len(results)} |", flush=True)
        finally:
            cluster.drop()
            await shipper.close()
            await workers.close()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2]), [Path(folder) for folder in sys.argv[3:]]))
