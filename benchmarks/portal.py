"""Times the portal's pages over HTTP: `python -m benchmarks.portal RECORDS.jsonl [COPIES]`.

The records are published COPIES times over, and as many again are shared but not published, so that masks are at work.
"""

import json
import random
import statistics
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from spina.demo.network import local_network


def main(source: Path, copies: int) -> None:
    records = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    chance = random.Random(0)
    with local_network() as network:
        for name in ("published", "members"):
            with (network.folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
                for number, record in enumerate(records * copies):
                    more = {
                        "_id": number,
                        "title": f"Item {number}",
                        "author": f"Writer {number % 5000}",
                        "date": "1990",
                    }
                    print(json.dumps(record | more), file=file)
        folders = "--publish", f"{network.folder}/published.jsonl", "--share", f"{network.folder}/members.jsonl"
        peer = network.peer("library", network.ultrapeer(), "--portal", ":0", "--portal-rate", "100000", *folders)
        network.wait_until_ready()
        http = HTTPConnection(urlsplit(peer.get("/api/portal")["url"]).netloc)

        def milliseconds(**parameters: str) -> float:
            began = time.perf_counter()
            http.request("GET", f"/?{urlencode(parameters)}")
            if (response := http.getresponse()).status >= 400:
                raise SystemExit(f"{parameters} gave HTTP {response.status}")
            response.read()
            return 1000 * (time.perf_counter() - began)

        def words(count: int) -> str:
            return " ".join(chance.choices(chance.choice(records)["text"].split() or ["empty"], k=count))

        print(f"{len(records) * copies:,} published records; the first page after a change: {milliseconds():.0f} ms")
        for name, times in {
            "two words": [milliseconds(q=words(2)) for _ in range(50)],
            "six words": [milliseconds(q=words(6)) for _ in range(50)],
            "an author": [milliseconds(author=f"writer {number}") for number in range(1000, 1020)],
            "browsing": [milliseconds(collection="published") for _ in range(20)],
        }.items():
            print(f"{name:<10} median {statistics.median(times):5.1f} ms, worst {max(times):5.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
