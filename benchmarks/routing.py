"""Routing over 64 peers: `python -m benchmarks.routing COLLECTION...`, with three words drawn from each query."""

import asyncio
import random
import sys
from pathlib import Path

from msgspec.structs import replace

from peer.text.analyser import content_words
from spina.evaluation.collection import Collection, as_words
from spina.evaluation.routing import by_topic, network_of, trade_off

PEERS = 64


async def main(folders: list[Path]) -> None:
    collections = {folder.name: Collection.read(folder) for folder in folders}
    records = [replace(r, key=f"{name}/{r.key}") for name, each in collections.items() for r in each.records]
    chance, queries = random.Random(0), []
    for text in (text for collection in collections.values() for text in collection.queries.values()):
        if len(words := sorted({word for word, _ in content_words(text)})) >= 3:
            queries.append(as_words(" ".join(chance.sample(words, 3)), ("en",)))
    async with network_of(by_topic(records, PEERS), ("en",)) as network:
        print(f"{len(records):,} documents, {len(queries):,} queries")
        print(await trade_off(network, queries, (4, 8, 16)))


if __name__ == "__main__":
    asyncio.run(main([Path(folder) for folder in sys.argv[1:]]))
