"""OpenSearch, tantivy and Recoll, each doing the same work as SPINA: English stemming, and a top 10."""

import json
import subprocess
import time
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.measuring import Http, records, seconds_of

_BULK = 5000
_INDEX = {
    "settings": {"number_of_shards": 1, "number_of_replicas": 0, "index.requests.cache.enable": False},
    "mappings": {"properties": {name: {"type": "text", "analyzer": "english"} for name in ("title", "text")}},
}


class OpenSearch:
    def __init__(self, url: str) -> None:
        self._http = Http(url)

    def index(self, name: str, path: Path) -> float:
        """Seconds until all is searchable. Making the requests is not counted, and neither is the merge afterwards."""
        lines = (f"{json.dumps({'index': {'_id': r.pop('_id')}})}\n{json.dumps(r)}\n" for r in records(path))
        bulks = list(iter(lambda: "".join(islice(lines, _BULK)).encode(), b""))
        self._http.call("DELETE", f"/{name}?ignore_unavailable=true")
        self._http.call("PUT", f"/{name}", _INDEX)

        def send() -> None:
            for bulk in bulks:
                if json.loads(self._http.fetch("POST", f"/{name}/_bulk?filter_path=errors", bulk))["errors"]:
                    raise RuntimeError("OpenSearch refused some records")
            self._http.call("POST", f"/{name}/_refresh")

        seconds = seconds_of(send)
        self._http.call("POST", f"/{name}/_forcemerge?max_num_segments=1")
        self._http.call("POST", f"/{name}/_refresh")
        return seconds

    def search(self, names: str, query: str) -> Any:
        kind = "dfs_query_then_fetch" if "*" in names else "query_then_fetch"
        highlight = {"fields": {"text": {"fragment_size": 240, "number_of_fragments": 1}}}
        body = {"query": {"match": {"text": query}}, "_source": ["title"], "highlight": highlight}
        return self._http.call("POST", f"/{names}/_search?search_type={kind}", body | {"track_total_hits": False})

    def warm(self, names: str, queries: list[str], seconds: float) -> None:
        """Until the JVM has compiled its hot code."""
        deadline, endless = time.monotonic() + seconds, cycle(queries)
        while time.monotonic() < deadline:
            self.search(names, next(endless))

    def megabytes(self) -> float:
        import psutil

        (node,) = self._http.call("GET", "/_nodes/process")["nodes"].values()
        return psutil.Process(node["process"]["id"]).memory_info().rss / 1e6


class Tantivy:
    def __init__(self, path: Path, folder: Path) -> None:
        import tantivy

        schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem").build()
        folder.mkdir()
        self._index = tantivy.Index(schema, path=str(folder))
        writer = self._index.writer(10**9, 1)
        for record in records(path):
            writer.add_document(tantivy.Document(text=record["text"]))
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()
        self._searcher = self._index.searcher()

    def search(self, query: str) -> Any:
        return self._searcher.search(self._index.parse_query(query, ["text"]), 10, count=False).hits


def recoll_seconds(files: Path, settings: Path) -> float:
    settings.mkdir()
    (settings / "recoll.conf").write_text(f"topdirs = {files}\nnoaspell = 1\nloglevel = 1\nskippedPaths =\n")
    return seconds_of(lambda: subprocess.run(["recollindex", "-c", settings], check=True, capture_output=True))
