"""TLS 1.3 contexts, and finding whichever of several addresses has a server of this network behind it."""

import asyncio
import random
import ssl
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from protocol.addresses import split_address
from protocol.certificates import identify
from protocol.errors import Refused, SpinaError, Unreachable
from protocol.link import Link

CONNECT_SECONDS = 3.0
_STAGGER_SECONDS = 0.05

Greeting = TypeVar("Greeting")


def tls_context(root: bytes, chain: Path | None, key: Path | None, *, server: bool) -> ssl.SSLContext:
    """Trusts this network's root and nothing else. Roles are checked, not host names."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if server else ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_OPTIONAL if server else ssl.CERT_REQUIRED
    context.load_verify_locations(cadata=root)
    if server:
        context.num_tickets = 0
    if chain:
        context.load_cert_chain(chain, key)
    return context


async def dial(
    addresses: Sequence[str],
    context: ssl.SSLContext,
    root: bytes,
    greet: Callable[[Link], Awaitable[Greeting]],
    shunned: Collection[str] = (),
) -> tuple[Link, Greeting]:
    """Connects to all at once, and greets one at a time until a server that is not `shunned` accepts."""
    attempts = [
        asyncio.create_task(_connect(address, context, turn * _STAGGER_SECONDS))
        for turn, address in enumerate(addresses)
    ]
    errors: list[SpinaError] = []
    chosen = None
    try:
        for attempt in asyncio.as_completed(attempts):
            try:
                link = await attempt
                server = identify(link.certificate or b"", root)
                if not server.serves or server.id in shunned:
                    raise Unreachable("the node that answered may not act as an ultra-peer")
                greeting = await greet(link)
            except SpinaError as error:
                errors.append(error)
            else:
                chosen = link
                return link, greeting
    finally:
        for task in attempts:
            if not task.cancel() and not task.cancelled() and not task.exception() and task.result() is not chosen:
                task.result().close()
    # A refusal says more than a silence.
    raise max(errors, key=lambda error: isinstance(error, Refused), default=Unreachable("no address is known"))


async def _connect(address: str, context: ssl.SSLContext, delay: float) -> Link:
    await asyncio.sleep(delay)
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            _, link = await asyncio.get_running_loop().create_connection(
                lambda: Link({}), *split_address(address), ssl=context
            )
    except ssl.SSLCertVerificationError as error:
        raise Unreachable(f"the server at {address} is not of this network ({error.verify_message})") from None
    except OSError as error:
        cause = "connection refused" if isinstance(error, ConnectionRefusedError) else error.strerror or "timed out"
        raise Unreachable(f"nothing answers at {address} ({cause})") from None
    return link


def back_off() -> Iterator[float]:
    """Pauses between attempts: short while a standby may be taking over, then longer, and never in step."""
    pause = 0.2
    while True:
        yield pause * random.uniform(0.5, 1.0)
        pause = min(pause * 1.1, 4.0)
