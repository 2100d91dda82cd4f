"""The two ways to run the server side: as a group's own ultra-peer, or as a standby beside a peer."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from storage import settings as stored_settings
from storage.credentials import Credentials
from storage.home import Home
from ultrapeer.admin import Admin
from ultrapeer.founding import take_seat
from ultrapeer.leader import Leader
from ultrapeer.records import Records
from ultrapeer.settings import FILE, Settings
from ultrapeer.standby import Standby

Status = Callable[[], dict[str, Any]]


@asynccontextmanager
async def running_ultrapeer(
    home: Home, settings: Settings, credentials: Credentials, policy_changes: dict[str, Any]
) -> AsyncIterator[Status]:
    async with AsyncExitStack() as stack:
        records = await Records.open(home, credentials)
        stack.push_async_callback(records.close)
        await take_seat(records, policy_changes)
        leader = Leader(records)
        stack.callback(leader.close)
        # Port 0 is remembered as the port that it gave, since members must find it again.
        settings.listen = await leader.open(settings.listen)
        await records.roster.update(credentials.id, addresses=settings.addresses())
        stack.callback(asyncio.create_task(leader.neighbours.tell_standbys()).cancel)
        admin = Admin(records, lambda: leader)
        stack.push_async_callback(admin.close)
        url = await admin.open(settings.metrics)
        stored_settings.save(home, FILE, settings)
        home.announce(url=url, admin=url)
        yield admin.status


@asynccontextmanager
async def running_standby(home: Home, listen: str, credentials: Credentials) -> AsyncIterator[Status]:
    async with AsyncExitStack() as stack:
        records = await Records.open(home, credentials)
        stack.push_async_callback(records.close)
        standby = Standby(records, Settings(listen))
        admin = Admin(records, lambda: standby.leader)
        stack.push_async_callback(admin.close)
        home.announce(admin=await admin.open(Settings().metrics))
        task = asyncio.create_task(standby.run())
        stack.push_async_callback(asyncio.wait, [task])
        stack.callback(task.cancel)
        yield lambda: {"standby": listen, "ready": standby.ready, "problem": standby.problem, **admin.status()}
