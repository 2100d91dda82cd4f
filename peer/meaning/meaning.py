"""Meaning on a running peer: keeps an embedding of each document, and hands them out with candidates."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct

from geometry.arrays import Ints
from peer.meaning.encoder import Encoder
from peer.meaning.excerpts import excerpts_of
from peer.meaning.models import DEFAULT_MODEL, require_extra
from protocol.search import Candidate
from storage.embeddings import Embeddings
from storage.index.columns import numbers
from storage.index.documents import documents_by_id
from storage.index.index import Index

FILE = "embeddings.db"
RETRY_S = 300.0

_BATCH = 4
_REPLAN_S = 10.0

log = logging.getLogger(__name__)


class MeaningStatus(Struct):
    """`embedded` and `documents` count distinct contents."""

    model: str
    state: Literal["loading", "embedding", "ready", "failed"] = "loading"
    embedded: int = 0
    documents: int = 0
    problem: str = ""


class Meaning:
    def __init__(self, store: Embeddings, index: Index, model: str) -> None:
        self._store = store
        self._index = index
        self._status = MeaningStatus(model)
        self._encoder: Encoder | None = None
        self._changed = asyncio.Event()
        self._turn = asyncio.Lock()
        self._task = asyncio.create_task(self._keep_up())

    @classmethod
    async def open(cls, folder: Path, index: Index, model: str = DEFAULT_MODEL) -> "Meaning":
        """Returns at once. The model is fetched and loaded in the background."""
        require_extra()
        return cls(await Embeddings.open(folder / FILE), index, model)

    @property
    def model(self) -> str:
        """The model's name among nodes. Empty until it is loaded."""
        return self._encoder.name if self._encoder else ""

    def status(self) -> MeaningStatus:
        return self._status

    def changed(self) -> None:
        self._changed.set()
        if self._status.state == "ready":
            self._status.state = "embedding"

    async def embed(self, query: str) -> bytes:
        """Empty until the model is loaded."""
        return await asyncio.to_thread(self._encoder.embed, [query]) if self._encoder else b""

    def attach(self, candidates: list[Candidate], model: str) -> None:
        if model and model == self.model:
            found = self._store.of(model, [candidate.digest for candidate in candidates])
            for candidate in candidates:
                candidate.embedding = found.get(candidate.digest, candidate.embedding)

    async def purge(self) -> None:
        """Afterwards nothing is left of any document that the index has lost."""
        await self._plan()

    async def close(self) -> None:
        async with self._turn:  # No thread is reading while this is held.
            self._task.cancel()
        with suppress(asyncio.CancelledError):
            await self._task
        await self._store.close()

    async def _keep_up(self) -> None:
        while True:
            try:
                await self._follow_index()
            except Exception as error:  # Searches go on without meaning, and the status says why.
                log.warning("meaning: %s", error)
                self._status.state, self._status.problem = "failed", str(error)
            await asyncio.sleep(RETRY_S)

    async def _follow_index(self) -> None:
        encoder = self._encoder or await _load(self._status.model)
        await self._store.keep_only(encoder.name)
        self._encoder, self._status.state, self._status.problem = encoder, "embedding", ""
        while True:
            self._changed.clear()
            started = time.monotonic()
            missing = await self._plan()
            await _rest(started)
            for start in range(0, len(missing), _BATCH):
                await self._embed(encoder, missing[start : start + _BATCH].tolist())
                if self._changed.is_set() and time.monotonic() - started > _REPLAN_S:
                    break
            if not self._changed.is_set():
                self._status.state = "ready"
                await self._changed.wait()

    async def _plan(self) -> Ints:
        """Drops what is gone, and returns the id of one document for each content that has no embedding."""

        def compare() -> tuple[Ints, Ints, int]:
            pairs = numbers(self._index.database.reader, "digest || ',' || id", "FROM documents")
            digests, firsts = np.unique(pairs[::2], return_index=True)
            stored = self._store.digests()
            return stored[~np.isin(stored, digests)], pairs[1::2][firsts[~np.isin(digests, stored)]], len(digests)

        async with self._turn:
            gone, missing, contents = await self._index.read_aside(compare)
            if len(gone):
                await self._store.erase(gone.tolist())
            self._status.documents, self._status.embedded = contents, contents - len(missing)
        return missing

    async def _embed(self, encoder: Encoder, ids: list[int]) -> None:
        def embed() -> dict[int, bytes]:
            reader = self._index.database.reader
            return {each.digest: encoder.embed(excerpts_of(reader, each)) for each in documents_by_id(reader, ids)}

        started = time.monotonic()
        async with self._turn:
            vectors = await asyncio.to_thread(embed)
            await self._store.add(encoder.name, vectors)
            self._status.embedded = min(self._status.embedded + len(vectors), self._status.documents)
        await _rest(started)


async def _rest(started: float) -> None:
    """As long as the work took: at most half of one core, on any system, and less when the machine is busy."""
    await asyncio.sleep(time.monotonic() - started)


async def _load(model: str) -> Encoder:
    """In a daemon thread, so that a slow download never keeps the peer from stopping."""
    loaded: Future[Encoder] = Future()
    loaded.set_running_or_notify_cancel()

    def load() -> None:
        try:
            loaded.set_result(Encoder(model))
        except Exception as error:
            loaded.set_exception(error)

    threading.Thread(target=load, daemon=True).start()
    return await asyncio.wrap_future(loaded)


def erase_meaning(folder: Path) -> None:
    """For when meaning is turned off: embeddings that nothing keeps current would outlive their documents."""
    for path in folder.glob(f"{FILE}*"):
        path.unlink()
