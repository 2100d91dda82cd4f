"""Keeps the cluster's index equal to the manifest, and says when it is not."""

import asyncio
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from geometry.arrays import Ints
from protocol.errors import SpinaError, Unreachable
from storage.index.index import Index, Runner
from storage.opensearch import mapping, queries
from storage.opensearch.cluster import THREADS, Cluster, Missing
from storage.opensearch.manifest import Manifest
from storage.opensearch.streams import batches

CHECK_SECONDS = 5.0
_FIRST_RETRY = 0.25
_AUDIT_SECONDS = 10.0
_BULK_BYTES = 300_000
"""Of stored streams, which make a bulk request of about 5 MB."""
_DELETIONS_AT_ONCE = 10_000

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Shipper:
    def __init__(self, index: Index, cluster: Cluster, run: Runner) -> None:
        self._index = index
        self._cluster = cluster
        self._run = run
        self._manifest = Manifest(index, run)
        self._threads = ThreadPoolExecutor(THREADS, "opensearch")
        self._nudged = asyncio.Event()
        self._audited = threading.Event()
        self._sound = False
        self._done = -1
        self.problem = ""

    async def start(self) -> None:
        self._loop = asyncio.get_running_loop()
        await self._manifest.open(self._search, self._threads)
        self._task = asyncio.create_task(self._keep_up())

    async def close(self) -> None:
        self._cluster.close()
        self._task.cancel()
        self._audited.set()
        await asyncio.wait([self._task])
        self._threads.shutdown(wait=False)

    def nudge(self) -> None:
        self._nudged.set()

    @property
    def ready(self) -> bool:
        """Whether the cluster holds the shared documents, all of them and no others."""
        return self._sound and not self.problem and self._done == self._manifest.shelf.version

    def status(self) -> dict[str, Any]:
        shelf = self._manifest.shelf
        counts = {"documents": shelf.tally.summary.documents, "waiting": shelf.unshipped.documents}
        return {"index": self._cluster.index, "searchable": self._sound, **counts}

    def _search(self, body: dict[str, Any]) -> dict[str, Any]:
        """Other members may read this failure, so it says nothing of the cluster."""
        self._audited.wait(2)
        if self._sound:
            try:
                return self._cluster.search(body)
            except Unreachable:
                self._loop.call_soon_threadsafe(self.nudge)
        raise Unreachable("the OpenSearch cluster cannot search the shared documents now; `spina status` says why")

    async def _keep_up(self) -> None:
        pause = _FIRST_RETRY
        while True:
            self._nudged.clear()
            try:
                await self._round()
            except Exception as error:
                if str(error) != self.problem:
                    log.warning("%s.", error, exc_info=not isinstance(error, SpinaError))
                self.problem = str(error) or repr(error)
                await asyncio.sleep(pause)
                pause = min(2 * pause, CHECK_SECONDS)
            else:
                self.problem, pause = "", _FIRST_RETRY
                with suppress(TimeoutError):
                    async with asyncio.timeout(CHECK_SECONDS):
                        await self._nudged.wait()

    async def _round(self) -> None:
        manifest, version = self._manifest, self._manifest.shelf.version
        await manifest.abandon()
        await manifest.settle()
        await self._audit()
        await self._sweep()
        while manifest.shelf.unshipped.documents:
            shipment = await manifest.stage()
            await self._send(shipment.rows)
            await manifest.arrive(shipment)
            await self._index.tidy(self._run)
            await self._sweep()
        self._done = version

    async def _audit(self) -> None:
        """Whatever has set the two apart, such as a lost disk or a restored backup, the index is filled again."""
        try:
            async with self._index.writing:
                strays, stored = await self._manifest.rows("FROM strays"), self._manifest.stored
            self._sound = await aside(self._totals, strays) == (stored.summary.documents, stored.checksum)
        except Unreachable:
            self._sound = False
            raise
        finally:
            self._audited.set()
        if not self._sound:
            if stored.summary.documents:
                self.problem = f"{self._cluster.name} does not hold the shared documents; they are being sent again"
                log.warning("%s.", self.problem)
            await aside(self._cluster.drop)
            await aside(self._cluster.create)
            await self._send(await self._manifest.rows("FROM shipped"))
            self._sound = True

    def _totals(self, strays: Ints) -> tuple[int, int] | None:
        """The weight is there only to have its script compiled, and found to be allowed, before a search needs it."""
        clauses = {"filter": {"match_all": {}}, "should": queries.term_weight(0, 1.0, 1.0)}
        counted = {"bool": clauses | {"must_not": queries.among("row", strays.tolist())}}
        body = {"size": 0, "track_total_hits": True, "query": counted, "aggs": {"marks": {"sum": {"field": "mark"}}}}
        try:
            reply = self._cluster.search(body, _AUDIT_SECONDS)
        except Missing:
            return None
        return reply["hits"]["total"]["value"], round(reply["aggregations"]["marks"]["value"])

    async def _send(self, rows: Ints) -> None:
        database = self._index.database
        for batch in await self._index.read_aside(lambda: batches(database.reader, rows, _BULK_BYTES)):
            if actions := await self._run(mapping.additions, database.path, batch):
                await aside(self._cluster.write, actions)
        await aside(self._cluster.refresh)

    async def _sweep(self) -> None:
        if len(strays := await self._manifest.rows("FROM strays")):
            for start in range(0, len(strays), _DELETIONS_AT_ONCE):
                await aside(self._cluster.write, mapping.deletions(strays[start : start + _DELETIONS_AT_ONCE]))
            await aside(self._cluster.refresh)
            await self._manifest.swept(strays)


async def aside(function: Callable[..., Result], *arguments: object) -> Result:
    """In a daemon thread, so that a cluster that hangs never keeps the peer from stopping."""
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def call() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return await asyncio.wrap_future(future)
