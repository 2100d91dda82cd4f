"""Runs a node in the foreground until it is told to stop."""

import asyncio
import gc
import logging
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from protocol.errors import BadInput, Unreachable
from protocol.invitations import Invitation
from storage.memory import share_one_heap

JOIN_SECONDS = 8.0
log = logging.getLogger("spina")


def run(node: Coroutine[Any, Any, None]) -> None:
    """SIGINT and SIGTERM both end it cleanly."""
    logging.basicConfig(format="%(message)s", stream=sys.stderr)
    for package in ("spina", "peer", "ultrapeer"):
        logging.getLogger(package).setLevel(logging.INFO)

    allow_many_connections()
    share_one_heap()
    gc.freeze()  # The modules loaded so far never go, so no full collection need stall a search to look at them.

    async def main() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.create_task(node)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(lambda: task.cancelling() or task.cancel()))
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())


def allow_many_connections() -> None:
    """Each peer takes one file descriptor, and the usual allowance is 1,024 or less."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, hard if 0 < hard < 2**20 else 10_240), hard))


async def enrol(join: Callable[[], Awaitable[None]]) -> None:
    """An ultra-peer that was started a moment ago may not be listening yet."""
    deadline = time.monotonic() + JOIN_SECONDS
    while True:
        try:
            return await join()
        except Unreachable as error:
            if time.monotonic() > deadline:
                raise Unreachable(f"cannot join: {error}; check that the ultra-peer runs and can be reached") from None
            await asyncio.sleep(0.3)


def invitation_from(text: str | None, file: str | None) -> Invitation | None:
    if file:
        from peer.extraction.decoding import decode

        try:
            text = decode(Path(file).read_bytes())
        except OSError as error:
            raise BadInput(f"cannot read the invitation in {file}: {error.strerror}") from None
    return None if text is None else Invitation.parse(text)
