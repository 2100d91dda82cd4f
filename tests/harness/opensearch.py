"""A real cluster if there is one, a gate in front of it that can misbehave, and an index to fill by hand."""

import asyncio
import json
import os
import secrets
import threading
from contextlib import AsyncExitStack, closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import msgspec
import pytest

from peer.indexing.packing import Entry, pack
from peer.text.query import parse
from protocol.search import Ask
from storage import settings
from storage.home import Home
from storage.index.files import File
from storage.index.index import Index
from storage.index.shelf import PRIVATE, SHARED, Owner
from storage.opensearch.placing import shelf_placed
from storage.opensearch.setting import FILE, Setting

VARIABLE = "SPINA_TEST_OPENSEARCH"
LANGUAGES = ("en",)


class RealCluster:
    """Its indexes all start with one random `prefix`, and are deleted afterwards."""

    def __init__(self):
        if not os.environ.get(VARIABLE):
            pytest.skip(f"needs OpenSearch: export {VARIABLE}=$(.ci/opensearch start)")
        self.url, self.prefix = os.environ[VARIABLE], f"spina-test-{secrets.token_hex(4)}"

    def forward(self, method, path, body=b""):
        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def indexes(self):
        return list(self.forward("GET", f"/{self.prefix}-*/_alias")[1])

    def count(self, word=None):
        query = json.dumps({"query": {"term": {"words": word}} if word else {"match_all": {}}})
        self.forward("POST", f"/{self.prefix}-*/_refresh")
        return self.forward("POST", f"/{self.prefix}-*/_count", query)[1]["count"]

    def close(self):
        for index in self.indexes():
            self.forward("DELETE", f"/{index}")


class Gate(ThreadingHTTPServer):
    """A loopback server. `answer(method, path, body)` gives a status and JSON, or None to drop the connection."""

    def __init__(self, answer, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer, self.requests = answer, []
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def _handle(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, body))
        if answer := self.server.answer(self.command, self.path, body):
            data = json.dumps(answer[1]).encode()
            with suppress(OSError):
                self.send_response(answer[0])
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

    do_GET = do_PUT = do_POST = do_DELETE = _handle

    def log_message(self, *_):
        pass


class Stock:
    """An index, with its shared shelf in a cluster if there is a `url`. A file is a number, and holds contents."""

    def __init__(self, folder, url="", prefix="spina", shards=1):
        folder.mkdir(exist_ok=True)
        self.home = Home(folder)
        settings.save(self.home, FILE, Setting([url] if url else [], prefix=prefix, shards=shards))

    async def __aenter__(self):
        self._stack = AsyncExitStack()
        self.index = await Index.open(self.home.path)
        self._stack.push_async_callback(self.index.close)
        self.shipper = await self._stack.enter_async_context(
            shelf_placed(self.home, "1", self.index, asyncio.to_thread)
        )
        self.index.on_change = self.shipper.nudge if self.shipper else self.index.on_change
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    @property
    def shelf(self):
        return self.index.shelf(SHARED)

    async def put(self, files, shelf=SHARED):
        """`files` maps a number to a name and contents."""
        entries = [Entry(contents, number, name, "stock") for number, (name, contents) in files.items()]
        since, parcel = self.index.next_row, self.index.parcel(shelf, sum(len(each.contents) for each in entries))
        pack(parcel, list(map(msgspec.msgpack.encode, entries)), LANGUAGES)
        await self.index.add(parcel, list(map(_file, files)), (), since)

    async def remove(self, *numbers):
        await self.index.remove(list(map(_file, numbers)))

    async def unshare(self, *numbers):
        await self.index.withdraw(list(map(_file, numbers)), PRIVATE)

    async def settled(self):
        if self.shipper:
            await until(lambda: self.shipper.ready, lambda: self.shipper.problem)
            assert not self.shelf.unshipped.documents

    async def search(self, text, depth=10, *, shelf=None, statistics=None, floor=0.0, newest_first=False):
        shelf, query = shelf or self.shelf, parse(text, LANGUAGES, newest_first=newest_first)
        ask = Ask(query, (statistics or shelf.statistics)(query), depth, floor, vectors=True)
        return await self.index.read_aside(shelf.search, ask, Owner("1", "kim"), threads=shelf.threads)


def _file(number):
    return File(number, b"%d" % number, 0, 0, 0, "", "", "", SHARED, "")


async def until(condition, why=str, seconds=60):
    deadline = asyncio.get_running_loop().time() + seconds
    while not condition():
        assert asyncio.get_running_loop().time() < deadline, f"gave up waiting: {why()}"
        await asyncio.sleep(0.01)
