"""The listening socket. A client gets one message here: to enrol if it has no certificate, or else to say hello."""

import asyncio
import asyncio.sslproto
from collections.abc import Awaitable, Callable
from functools import partial

from protocol.addresses import join_address, split_address
from protocol.certificates import Identity, identify
from protocol.errors import Refused, SpinaError
from protocol.framing import MAX_FRAME
from protocol.link import Link
from protocol.membership import Enrol, Enrolled, Hello, Notice
from storage.credentials import Credentials

_FIRST_FRAME = 4096
_FIRST_SECONDS = 10.0
_MAX_WAITING = 2048

# asyncio gives each TLS connection a buffer of this size. Its own 256 kB would be most of what a peer costs here.
asyncio.sslproto.SSLProtocol.max_size = 32 * 1024


class Door:
    def __init__(
        self,
        credentials: Credentials,
        enrol: Callable[[Enrol], Awaitable[Enrolled]],
        greet: Callable[[Link, Identity, Hello], Awaitable[Notice]],
    ) -> None:
        self._credentials = credentials
        self._enrol = enrol
        self._greet = greet
        self._waiting: dict[Link, asyncio.TimerHandle] = {}
        self._server: asyncio.Server | None = None

    async def open(self, address: str) -> str:
        """Returns the address with its real port."""
        host, port = split_address(address)
        try:
            self._server = await asyncio.get_running_loop().create_server(
                lambda: Link({}, self._arrived),
                host or "0.0.0.0",
                port,
                ssl=self._credentials.context(server=True),
                ssl_handshake_timeout=_FIRST_SECONDS,
                ssl_shutdown_timeout=2,
                backlog=1024,
            )
        except OSError as error:
            raise SpinaError(f"cannot listen on {address}: {error.strerror}; choose another address") from None
        return join_address(host, self._server.sockets[0].getsockname()[1])

    def close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        for link in list(self._waiting):
            link.close()

    def _arrived(self, link: Link) -> None:
        link.decoder.limit = _FIRST_FRAME
        self._waiting[link] = asyncio.get_running_loop().call_later(_FIRST_SECONDS, link.close)
        link.closed.add_done_callback(lambda _: self._stop_waiting(link))
        if len(self._waiting) > _MAX_WAITING:
            oldest = next(iter(self._waiting))
            self._stop_waiting(oldest)
            oldest.close()
        try:
            if not self._server:
                link.close()
            elif certificate := link.certificate:
                link.serve(
                    {Hello: partial(self._hello, link, identify(certificate, self._credentials.root))}, once=True
                )
            else:
                link.serve({Enrol: self._enrol}, once=True)
        except Refused:
            link.close()

    async def _hello(self, link: Link, identity: Identity, hello: Hello) -> Notice:
        notice = await self._greet(link, identity, hello)
        self._stop_waiting(link)
        link.decoder.limit = MAX_FRAME
        return notice

    def _stop_waiting(self, link: Link) -> None:
        if timer := self._waiting.pop(link, None):
            timer.cancel()
