"""Each feature through HTTP: `python -m benchmarks.features CORPUS [searches|files|load|scale]...`."""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import quote

from benchmarks import files
from benchmarks.comparison import lone_peer
from benchmarks.measuring import Corpus, Http, Latency, latency, megabytes, process_of, records, seconds_of, show
from spina.demo.network import LocalNetwork, Node, local_network


def time_searches(corpus: Corpus, peer: Node, size: str) -> None:
    http, queries = Http.to(peer), corpus.queries[:100]
    phrases = [" ".join(text.replace('"', " ").split()[2:5]) for text in files.passages(corpus, 10_000)[::100]]
    shapes = {
        "words": queries,
        "a phrase": [f'"{phrase}"' for phrase in phrases],
        "a prefix": [f"{query[:4].strip()}* {query.split()[-1]}" for query in queries],
        "required and excluded words": [f"+{query} -file" for query in queries],
        "words and two filters": [f"{query} type:record name:123" for query in queries[:30]],
        "the same, with a name that most have": [f"{query} type:record name:1" for query in queries[:30]],
        "a filter alone": ["type:record"] * 10,
        "a misspelt word": [f"{query.split()[0]}qx" for query in queries[:30]],
    }
    for shape, texts in shapes.items():
        show(f"{size}: {shape}", latency(partial(http.search, rank="text"), texts, texts[:1]))
    options: dict[str, dict[str, object]] = {
        "`rank=default`": {},
        "newest first": {"sort": "date"},
        "the 50th page": {"offset": 490},
        "diverse": {"diverse": "default"},
        "stalls": {"stalls": "true"},
    }
    for option, parameters in options.items():
        show(f"{size}: {option}", latency(partial(http.search, **parameters), queries[:50], corpus.warm_up[:1]))
    show(
        f"{size}: completion", latency(lambda query: http.fetch("GET", f"/api/complete?q={quote(query[:3])}"), queries)
    )


def restart_seconds(network: LocalNetwork, peer: Node) -> float:
    peer.stop()
    return seconds_of(peer.start) + seconds_of(network.wait_until_ready)


def searches(corpus: Corpus, network: LocalNetwork) -> None:
    peer, _ = lone_peer(network, corpus.path)
    time_searches(corpus, peer, "200,000")
    show("200,000: a restart, until ready", f"{restart_seconds(network, peer):.1f} s")


def scale(corpus: Corpus, network: LocalNetwork) -> None:
    """Ten copies of the corpus. Each record gets a word of its own, so none is identical and the vocabulary grows."""
    with (path := network.folder / "large.jsonl").open("w") as large:
        for copy in range(10):
            for record in records(corpus.path):
                name = f"{copy}x{record['_id']}"
                large.write(json.dumps({"_id": name, "text": f"{record['text']} {name}{' more' * copy}"}) + "\n")
    peer, seconds = lone_peer(network, path)
    show("2,000,000: indexing", f"{seconds:.0f} s, {(peer.home.path / 'index.db').stat().st_size / 1e9:.1f} GB on disk")
    time_searches(corpus, peer, "2,000,000")
    show("2,000,000: memory", f"{megabytes(process_of(peer)):.0f} MB")
    show("2,000,000: a restart, until ready", f"{restart_seconds(network, peer):.1f} s")


def across_the_network(corpus: Corpus, network: LocalNetwork) -> None:
    folder = files.write_folder(network.folder / "files", corpus, 20_000, files.PLAIN)
    texts = files.passages(corpus, 10_000)
    files.pdf(folder / "long.pdf", [*texts[:8700], "longmarker", *texts[8701:]])
    files.text(folder / "short.txt", [texts[0], "shortmarker", *texts[1:4]])
    (folder / "largemarker.bin").write_bytes(os.urandom(100_000_000))
    ultrapeer = network.ultrapeer()
    owner, asker = network.peer("owner", ultrapeer, "--share", str(folder)), network.peer("asker", ultrapeer)
    network.wait_until_ready()
    network.wait(lambda: not process_of(owner).children(), "merges to end")
    http = Http.to(asker)
    for work, word in (("a hit in a note", "shortmarker"), ("a hit on page 871 of 1,000", "longmarker")):
        show(work, latency(partial(http.search, rank="text"), [word] * 100, [word]))
    (large,) = http.search("largemarker")["hits"]
    seconds = seconds_of(lambda: http.fetch("GET", f"/api/documents/{large['id']}/raw"))
    show("downloading another member's 100 MB file", f"{seconds:.1f} s")

    def edit(number: int) -> None:
        (folder / "7" / "note-700.txt").write_text(f"edited{number}")
        while not http.call("GET", f"/api/search?q=edited{number}")["hits"]:
            time.sleep(0.01)

    show("an edit among 20,000 files, until another peer finds it", latency(edit, range(10)))
    show("a rescan of 20,000 files", f"{seconds_of(lambda: owner.post('/api/folders/rescan')):.1f} s")
    show("a restart with 20,000 files, until ready", f"{restart_seconds(network, owner):.1f} s")
    show("the search page's HTML", latency(lambda path: http.fetch("GET", path), ["/?q=a"] * 50))
    unshare = partial(owner.post, "/api/folders", {"path": str(folder)})
    show("unsharing 20,000 files", f"{seconds_of(unshare):.1f} s")


def load(corpus: Corpus, network: LocalNetwork) -> None:
    ultrapeer = network.ultrapeer()
    peers = [network.peer(shard.stem, ultrapeer, "--share", str(shard)) for shard in corpus.shards[:3]]
    network.wait_until_ready()

    def timed(queries: list[str]) -> list[float]:
        http = Http.to(peers[0])
        return [seconds_of(partial(http.search, query)) for query in queries]

    with ThreadPoolExecutor(64) as searchers:
        shares = searchers.map(timed, [(corpus.queries * 4)[number::64] for number in range(64)])
        show(
            "64 searchers at once on 3 peers, `rank=default`", Latency.of([each for share in shares for each in share])
        )
    peers[0].post("/api/folders", {"path": str(corpus.path)})
    http, seconds = Http.to(peers[0]), []
    for query in corpus.queries * 100:
        if peers[0].get("/api/status")["ready"]:
            break
        seconds.append(seconds_of(partial(http.call, "GET", f"/api/search?q={quote(query)}")))
        time.sleep(0.02)
    show("searching while 200,000 passages are indexed", Latency.of(seconds))


PARTS: dict[str, Callable[[Corpus, LocalNetwork], None]] = {
    "searches": searches,
    "files": across_the_network,
    "load": load,
    "scale": scale,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        with local_network() as scratch:
            PARTS[part](Corpus(Path(sys.argv[1]).resolve()), scratch)
