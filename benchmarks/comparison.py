"""SPINA beside its rivals, in one run: `python -m benchmarks.comparison CORPUS OPENSEARCH_URL [PART...]`."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import files
from benchmarks.evidence import add_history
from benchmarks.measuring import Corpus, Http, idle_share, latency, megabytes, process_of, show, side_by_side
from benchmarks.rivals import OpenSearch, Tantivy, recoll_seconds
from peer.text.query import parse
from protocol.search import Ask
from spina.demo.network import LocalNetwork, Node, local_network
from storage.index.index import Index
from storage.index.shelf import SHARED, Owner

_PASSAGES_A_DOCUMENT = 25


def lone_peer(network: LocalNetwork, path: Path) -> tuple[Node, float]:
    """The peer, once it has settled, and the seconds from its start-up until all was searchable."""
    network.nodes.append(peer := Node("peer", "peer", network.folder / f"node-{len(network.nodes)}"))
    peer.start("--port", "0", "--no-browser", "--share", str(path))
    network.wait(lambda: peer.answering, "the peer to start")
    began = time.perf_counter()
    while not peer.get("/api/status")["ready"]:
        network.check()
        time.sleep(0.1)
    seconds = time.perf_counter() - began
    while process_of(peer).children():
        time.sleep(0.2)
    return peer, seconds


@dataclass
class Comparison:
    """Without `opensearch`, only our side of those rows is measured. The sizes can be cut down for a smoke test."""

    corpus: Corpus
    opensearch: OpenSearch | None
    files: int = 20_000
    cells: int = 1_000_000
    visits: int = 10_000
    patience: float = 65.0

    def one_peer(self) -> None:
        corpus, rival = self.corpus, self.opensearch
        with local_network() as network:
            peer, seconds = lone_peer(network, corpus.path)
            # The first time warms the JVM.
            theirs = [rival.index("one", corpus.path) for _ in range(2)][-1] if rival else None
            show(
                "indexing the corpus",
                f"{seconds:.1f} s",
                theirs and f"OpenSearch: {theirs:.1f} s",
                theirs and theirs / seconds,
            )
            self._searches("one peer, `rank=text`", peer, "one")
            http = Http.to(peer)
            show("one peer, `rank=default`", latency(http.search, corpus.queries, corpus.warm_up))
            memory, idle = megabytes(process_of(peer)), idle_share(process_of(peer), self.patience / 2)
            show(
                "memory, and CPU when idle",
                f"{memory:.0f} MB, {idle:.2%}",
                rival and f"OpenSearch: {rival.megabytes():.0f} MB",
            )
            self._command(peer)
            peer.stop()
            asyncio.run(self._index_alone(peer, network.folder))

    def long_documents(self) -> None:
        with local_network() as network:
            path = files.write_joined(network.folder / "long.jsonl", self.corpus, _PASSAGES_A_DOCUMENT)
            peer, _ = lone_peer(network, path)
            if self.opensearch:
                self.opensearch.index("long", path)
            self._searches(f"one peer, the same text in documents of {_PASSAGES_A_DOCUMENT} passages", peer, "long")

    def network(self) -> None:
        with local_network() as network:
            ultrapeer = network.ultrapeer()
            for shard in self.corpus.shards:
                asker = network.peer(shard.stem, ultrapeer, "--share", str(shard))
                network.wait_until_ready()
                if self.opensearch:
                    self.opensearch.index(f"shard-{shard.stem}", shard)
            network.wait(lambda: not any(process_of(node).children() for node in network.nodes), "merges to end")
            self._searches(f"{len(self.corpus.shards)} peers and an ultra-peer, exact", asker, "shard-*")
            add_history(network, ultrapeer, asker, self.corpus.queries, self.cells, self.visits)
            # The text order goes second, and so finds the posting lists in memory: that errs against the default.
            search = Http.to(asker).search
            ours, text = side_by_side([search, partial(search, rank="text")], self.corpus.queries, self.corpus.warm_up)
            work = f"the same with `rank=default`, {self.cells:,} cells and {self.visits:,} visits"
            show(work, ours, f"our `rank=text`: {text}", text.p50 / ours.p50)

    def folders(self) -> None:
        for name, kinds in (("plain", files.PLAIN), ("mixed", files.MIXED)):
            with local_network() as network:
                folder = files.write_folder(network.folder / "files", self.corpus, self.files, kinds)
                peer, seconds = lone_peer(network, folder)
                status = peer.get("/api/status")
                if status["skipped"]:
                    raise RuntimeError(f"files were skipped: {status['skipped'][0]}")
                theirs = recoll_seconds(folder, network.folder / "recoll") if self.opensearch else None
                work = f"indexing {status['documents']:,} {name} files"
                show(work, f"{seconds:.1f} s", theirs and f"Recoll: {theirs:.1f} s", theirs and theirs / seconds)

    def _searches(self, work: str, peer: Node, indexes: str) -> None:
        corpus, sides = self.corpus, [partial(Http.to(peer).search, rank="text")]
        if self.opensearch:
            self.opensearch.warm(indexes, corpus.warm_up, self.patience)
            sides.append(partial(self.opensearch.search, indexes))
        ours, *theirs = side_by_side(sides, corpus.queries, corpus.warm_up)
        show(work, ours, *((f"OpenSearch: {theirs[0]}", theirs[0].p50 / ours.p50) if theirs else ()))

    def _command(self, peer: Node) -> None:
        def run(*command: str | Path) -> None:
            subprocess.run(command, check=True, capture_output=True)

        search = partial(run, Path(sys.executable).with_name("spina"), "search", "--home", peer.home.path)
        ours, bare = side_by_side([search, partial(run, sys.executable, "-c", "pass")], self.corpus.queries[:150])
        show("`spina search` as a whole process", f"{ours.p50:.0f} ms", f"`python -c pass`: {bare.p50:.0f} ms")

    async def _index_alone(self, peer: Node, scratch: Path) -> None:
        index, rival = await Index.open(peer.home.path), Tantivy(self.corpus.path, scratch / "tantivy")
        shelf, owner = index.shelf(SHARED), Owner("0")

        def search(text: str) -> object:
            query = parse(text, ("en",))
            return shelf.search(Ask(query, shelf.statistics(query), 10), owner)

        plain, common = self.corpus.queries, [f"{query} the of" for query in self.corpus.warm_up]
        for work, queries in (("the index alone, in process", plain), ('the same with "the of" added', common)):
            warm_up = self.corpus.warm_up if queries is plain else ()
            ours, theirs = side_by_side([search, rival.search], queries, warm_up)
            show(work, ours, f"tantivy: {theirs}", theirs.p50 / ours.p50)
        await index.close()


if __name__ == "__main__":
    comparison = Comparison(Corpus(Path(sys.argv[1]).resolve()), OpenSearch(sys.argv[2]) if sys.argv[2] else None)
    parts: list[Callable[[], None]] = [
        getattr(comparison, part) for part in sys.argv[3:] or ("one_peer", "long_documents", "network", "folders")
    ]
    print("| work | SPINA | rival | times faster |\n| --- | --- | --- | --- |")
    for part in parts:
        part()
