"""The embedding of each distinct content, under the model that made it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import json

from geometry.arrays import Ints
from storage.database import Database
from storage.index.columns import numbers

MIGRATIONS = [
    """
    CREATE TABLE embeddings (model TEXT NOT NULL, digest INTEGER NOT NULL, vector BLOB NOT NULL);
    CREATE UNIQUE INDEX embeddings_by_digest ON embeddings (model, digest)
    """
]

_AMONG = "digest IN (SELECT value FROM json_each(?))"


class Embeddings:
    def __init__(self, database: Database) -> None:
        self.database = database

    @classmethod
    async def open(cls, path: Path) -> "Embeddings":
        return cls(await Database.open(path, MIGRATIONS, durable=False))

    def of(self, model: str, digests: Sequence[int]) -> dict[int, bytes]:
        chosen = f"SELECT digest, vector FROM embeddings WHERE model = ? AND {_AMONG}"
        return dict(self.database.reader.execute(chosen, (model, json.encode(digests).decode())))

    def digests(self) -> Ints:
        """Under any model."""
        return numbers(self.database.reader, "digest", "FROM embeddings")

    async def add(self, model: str, vectors: Mapping[int, bytes]) -> None:
        async with self.database.transaction() as writer:
            rows = [(model, digest, vector) for digest, vector in vectors.items()]
            await writer.executemany("REPLACE INTO embeddings VALUES (?, ?, ?)", rows)

    async def erase(self, digests: Sequence[int]) -> None:
        await self._erase(_AMONG, json.encode(digests).decode())

    async def keep_only(self, model: str) -> None:
        await self._erase("model != ?", model)

    async def _erase(self, test: str, value: str) -> None:
        async with self.database.transaction() as writer:
            await writer.execute(f"DELETE FROM embeddings WHERE {test}", [value])
        await self.database.scrub()

    async def close(self) -> None:
        await self.database.close()
