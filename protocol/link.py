"""One connection between two nodes. Either end may have many requests in flight."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from itertools import count
from typing import Any, cast

from protocol.errors import NotFound, Refused, Revoked, SpinaError, Unreachable, Violation
from protocol.framing import MAX_FRAME, Decoder, Frame, Kind, encode, validated
from protocol.message import Reply, Request, reply_type

HEARTBEAT_SECONDS = 2.0
SILENT_BEATS = 4
MAX_IN_FLIGHT = 512
MAX_UNSENT = 4 * MAX_FRAME
_READ_BYTES = 32 * 1024

Handlers = Mapping[type[Request[Any]], Callable[[Any], Any]]
"""For each type of request, a function that returns its reply, or an awaitable of it."""

_FAILURES: dict[str, type[SpinaError]] = {"not found": NotFound, "unreachable": Unreachable, "revoked": Revoked}
log = logging.getLogger(__name__)


class Link(asyncio.BufferedProtocol):
    def __init__(self, handlers: Handlers, on_open: Callable[["Link"], None] | None = None) -> None:
        self._loop = asyncio.get_running_loop()
        self.closed: asyncio.Future[str] = self._loop.create_future()
        """Resolves to the reason."""
        self.decoder = Decoder()
        self.bytes_received = self.bytes_sent = 0
        self._on_open = on_open
        self._numbers = count(1)
        self._waiting: dict[int, tuple[asyncio.Future[Any], Any]] = {}
        self._working: set[asyncio.Task[None]] = set()
        self._silent = 0
        self._inbox = memoryview(bytearray(_READ_BYTES))
        self.serve(handlers)

    def serve(self, handlers: Handlers, *, once: bool = False) -> None:
        """From now on, answer these requests and no others. With `once`, anything but a single one ends the link."""
        self._once = once
        self._handlers = {kind.__name__: (kind, handler) for kind, handler in handlers.items()}

    @property
    def certificate(self) -> bytes | None:
        """The other end's, which TLS has already traced to the network's root."""
        return cast(bytes | None, self._transport.get_extra_info("ssl_object").getpeercert(binary_form=True))

    def send(self, request: Request[Reply]) -> asyncio.Future[Reply]:
        """The caller must bound its wait, and cancel the future when it gives up."""
        future: asyncio.Future[Reply] = self._loop.create_future()
        if len(self._waiting) >= MAX_IN_FLIGHT:
            self._waiting = {number: entry for number, entry in self._waiting.items() if not entry[0].done()}
        if self.closed.done():
            future.set_exception(Unreachable(self.closed.result()))
        elif len(self._waiting) >= MAX_IN_FLIGHT:
            future.set_exception(Refused("too many requests are in flight; try again shortly"))
        else:
            number = next(self._numbers)
            data = encode(Frame(Kind.REQUEST, number, type(request).__name__, request))
            self._waiting[number] = future, reply_type(type(request))
            self._write(data)
        return future

    async def request(self, request: Request[Reply], seconds: float = 5.0) -> Reply:
        future = self.send(request)
        timer = self._loop.call_later(seconds, _fail, future, Unreachable(f"no answer within {seconds:.1f} s"))
        try:
            return await future
        finally:
            timer.cancel()

    def close(self, reason: str = "the connection was closed", *, flush: bool = False) -> None:
        if self.closed.done():
            return
        self.closed.set_result(reason)
        self._heartbeat.cancel()
        self._transport.close() if flush else self._transport.abort()
        for future, _ in self._waiting.values():
            _fail(future, Unreachable(reason))
        self._waiting.clear()

    async def wait_closed(self) -> str:
        return await asyncio.shield(self.closed)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._heartbeat = self._loop.call_later(HEARTBEAT_SECONDS, self._beat)
        if self._on_open:
            self._on_open(self)

    def connection_lost(self, exc: Exception | None) -> None:
        self.close(f"the connection was lost ({exc})" if exc else "the other end closed the connection")

    def get_buffer(self, sizehint: int) -> memoryview:
        # Without a buffer of ours, TLS allocates a quarter of a megabyte for every read.
        return self._inbox

    def buffer_updated(self, nbytes: int) -> None:
        self._silent = 0
        self.bytes_received += nbytes
        try:
            for frame in self.decoder.feed(self._inbox[:nbytes]):
                if self.closed.done():
                    break
                if frame.kind == Kind.REQUEST:
                    self._answer(frame)
                elif frame.kind in (Kind.REPLY, Kind.FAILURE):
                    self._settle(frame)
        except Violation as violation:
            self.close(f"the other end sent {violation}")

    def _settle(self, frame: Frame) -> None:
        if frame.number not in self._waiting:
            return
        future, expected = self._waiting[frame.number]
        if frame.kind == Kind.FAILURE:
            _fail(future, _FAILURES.get(frame.name, Refused)(validated(frame.body, str)[:1000]))
        elif not future.done():
            future.set_result(validated(frame.body, expected))
        del self._waiting[frame.number]

    def _answer(self, frame: Frame) -> None:
        try:
            if frame.name not in self._handlers and self._once:
                raise Violation("a request that it may not make")
            if frame.name not in self._handlers:
                raise Refused(f"{frame.name[:40]!r} is not a request that this node takes from you")
            if len(self._working) >= MAX_IN_FLIGHT:
                raise Refused("too many of your requests are in flight; try again shortly")
            kind, handler = self._handlers[frame.name]
            if self._once:
                self._handlers = {}
            reply = handler(validated(frame.body, kind))
            # Most requests are answered on the spot, which saves a task and a turn of the loop.
            if hasattr(reply, "__await__"):
                task = self._loop.create_task(self._answer_later(frame.number, reply))
                self._working.add(task)
                task.add_done_callback(self._working.discard)
            else:
                self._write(encode(Frame(Kind.REPLY, frame.number, "", reply)))
        except Exception as error:
            self._refuse(frame.number, error)

    async def _answer_later(self, number: int, reply: Awaitable[Any]) -> None:
        try:
            self._write(encode(Frame(Kind.REPLY, number, "", await reply)))
        except Exception as error:
            self._refuse(number, error)

    def _refuse(self, number: int, error: Exception) -> None:
        if isinstance(error, Violation):
            self.close(f"the other end sent {error}")
            return
        if not isinstance(error, SpinaError):
            log.error("a request failed", exc_info=error)
            error = Refused("the other node failed; its log says why")
        name = next((name for name, kind in _FAILURES.items() if isinstance(error, kind)), "refused")
        self._write(encode(Frame(Kind.FAILURE, number, name, str(error))))

    def _write(self, data: bytes) -> None:
        if self.closed.done():
            return
        self.bytes_sent += len(data)
        self._transport.write(data)
        if self._transport.get_write_buffer_size() > MAX_UNSENT:
            self.close("the other end stopped reading")

    def _beat(self) -> None:
        # Beats are counted, not seconds, so that a node that was itself asleep does not blame the other end.
        self._silent += 1
        if self._silent > SILENT_BEATS:
            self.close("the other end fell silent")
        else:
            self._heartbeat = self._loop.call_later(HEARTBEAT_SECONDS, self._beat)
            self._write(encode(Frame(Kind.HEARTBEAT)))


def _fail(future: asyncio.Future[Any], error: SpinaError) -> None:
    if not future.done():
        future.set_exception(error)
