"""Puts the shared shelf where the setting says. A peer with no cluster imports nothing more than this."""

import asyncio
import importlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from protocol.errors import SpinaError
from storage import settings
from storage.home import Home
from storage.index.index import Index, Runner
from storage.opensearch.setting import FILE, Setting

if TYPE_CHECKING:
    from storage.opensearch.shipper import Shipper

_TRACES = "SELECT 1 FROM tally UNION ALL SELECT 1 FROM streams UNION ALL SELECT 1 FROM words"
log = logging.getLogger(__name__)


@asynccontextmanager
async def shelf_placed(home: Home, member: str, index: Index, run: Runner) -> AsyncIterator["Shipper | None"]:
    setting = settings.load(home, FILE, Setting)
    clustered = bool(setting.urls) and not setting.leaving
    if index.database.reader.execute(_TRACES).fetchone():
        from storage.opensearch.manifest import take_back

        # With no tally, taking it back was begun and must be finished.
        if not clustered or not index.database.reader.execute("SELECT 1 FROM tally").fetchone():
            await take_back(index, run)
    if not clustered:
        leaving = asyncio.create_task(_leave(home, setting, member)) if setting.urls else None
        try:
            yield None
        finally:
            if leaving:
                leaving.cancel()
        return
    from storage.opensearch.cluster import Cluster
    from storage.opensearch.shipper import Shipper

    shipper = Shipper(index, Cluster(setting, member), run)
    await shipper.start()
    try:
        yield shipper
    finally:
        await shipper.close()


async def _leave(home: Home, setting: Setting, member: str) -> None:
    try:
        await asyncio.to_thread(importlib.import_module, "storage.opensearch.shipper")
        from storage.opensearch.cluster import Cluster
        from storage.opensearch.shipper import aside

        await aside(Cluster(setting, member).drop)
        if settings.load(home, FILE, Setting) == setting:
            (home.path / FILE).unlink()
    except SpinaError as error:
        log.warning("The index %s is still to be deleted, at the next start: %s.", setting.index_of(member), error)
