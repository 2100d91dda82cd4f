"""One real ultra-peer under many light peers: `python -m benchmarks.crowd CORPUS [PEERS]`.

Each light peer has its own certificate, TLS link, summary and shelf of passages, but all run in this one process.
"""

import asyncio
import sys
import time
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.measuring import Corpus, Latency, megabytes, process_of, records
from peer.indexing.packing import Entry, pack
from peer.text.query import parse
from protocol.content import Content, Page
from protocol.invitations import Invitation
from protocol.link import Link
from protocol.membership import Notice
from protocol.search import Answer, Ask, Search
from protocol.summaries import Publisher, Standing
from spina.demo.network import Node, local_network
from spina.supervisor import allow_many_connections
from storage.credentials import Credentials
from storage.home import Home
from storage.index.index import Index
from storage.index.shelf import Owner, Shelf
from storage.members import Offer
from ultrapeer.inviting import invite


async def shelves_of(corpus: Corpus, index: Index, peers: int) -> list[Shelf]:
    contents = [Content([Page(record["text"])], "record", record["_id"]) for record in records(corpus.path)]
    for number in range(peers):
        share = contents[number * len(contents) // peers : (number + 1) * len(contents) // peers]
        pack(parcel := index.parcel(str(number), len(share)), [msgspec.msgpack.encode(Entry(share))], ("en",))
        await index.add(parcel)
    return [index.shelf(str(number)) for number in range(peers)]


async def enrolled(ultrapeer: Node, folder: Path, like: Credentials | None) -> Credentials:
    folder.mkdir()
    credentials = Credentials(Home(folder))
    if like:
        credentials.tag_key = like.tag_key  # Making a thousand RSA keys would take minutes.
    await credentials.join(Invitation.parse(str(await invite(ultrapeer.home, Offer("peer"), 3600))), folder.name)
    return credentials


async def connected(credentials: Credentials, shelf: Shelf, turns: asyncio.Semaphore) -> Link:
    def answer(ask: Ask) -> Answer:
        return Answer(shelf.search(ask, Owner(credentials.id)), shelf.version)

    async with turns:
        link, _ = await credentials.connect(
            credentials.notice.addresses, credentials.hello(), {Ask: answer, Notice: bool}
        )
        await Publisher(link).publish(shelf.summary(), shelf.version, Standing())
    return link


async def measure(corpus: Corpus, ultrapeer: Node, folder: Path, peers: int) -> None:
    index, process = await Index.open(folder), process_of(ultrapeer)
    shelves, alone = await shelves_of(corpus, index, peers), megabytes(process)
    members: list[Credentials] = []
    for number in range(peers):
        members.append(await enrolled(ultrapeer, folder / f"light-{number}", members[0] if members else None))
    began = time.perf_counter()
    links = await asyncio.gather(*map(partial(connected, turns=asyncio.Semaphore(32)), members, shelves))

    def spent() -> tuple[float, int]:
        return sum(process.cpu_times()[:2]), sum(link.bytes_sent + link.bytes_received for link in links)

    terms = sum(len(shelf.summary().terms) for shelf in shelves)
    print(f"{peers:,} peers, {terms / peers:,.0f} terms each: connected in {time.perf_counter() - began:.1f} s")
    print(f"summaries: {spent()[1] / peers / 1000:.0f} kB each")
    await asyncio.sleep(10)
    cpu, traffic = spent()
    await asyncio.sleep(20)
    print(f"idle: {(spent()[0] - cpu) / 20:.1%} of a core, {(spent()[1] - traffic) / 20 / 1000:.1f} kB/s before TLS")

    (cpu, traffic), seconds, asked = spent(), [], 0
    for text in (queries := corpus.queries[:200]):
        began = time.perf_counter()
        coverage = (await links[0].request(Search(parse(text, ("en",)), 10))).coverage
        seconds.append(time.perf_counter() - began)
        asked += coverage.asked
        if coverage.known != peers or coverage.silent or coverage.offline or coverage.indexing:
            raise RuntimeError(f"an incomplete reply: {coverage}")
    cpu, traffic = (spent()[0] - cpu) / len(queries), (spent()[1] - traffic) // len(queries)
    print(f"an exact top 10: {Latency.of(seconds)}; {asked / len(queries):.0f} peers asked")
    print(f"each search: {1000 * cpu:.1f} ms of the ultra-peer's CPU, {traffic / 1000:.0f} kB")
    print(f"memory: {megabytes(process):.0f} MB, against {alone:.0f} MB with no peer")
    for link in links:
        link.close()
    await index.close()


if __name__ == "__main__":
    allow_many_connections()
    with local_network() as network:
        server = network.ultrapeer()
        network.wait_until_ready()
        asyncio.run(measure(Corpus(Path(sys.argv[1])), server, network.folder, int([*sys.argv[2:], "1000"][0])))
