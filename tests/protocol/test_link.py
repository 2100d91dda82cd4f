import asyncio

import pytest

from protocol import link as links
from protocol.errors import NotFound, Refused, Unreachable
from protocol.framing import Decoder, Frame, Kind, encode
from protocol.link import Link
from protocol.message import Request


class Echo(Request[str]):
    text: str


class Newer(Request[None]):
    pass


@pytest.fixture
async def connect():
    opened, loop = [], asyncio.get_running_loop()

    async def connect(handlers):
        server = await loop.create_server(lambda: Link(handlers, opened.append), "127.0.0.1", 0)
        transport, client = await loop.create_connection(lambda: Link({}), *server.sockets[0].getsockname())
        await client.request(Echo("first"))
        server.close()
        opened.append(client)
        return client, transport, opened[-2]

    yield connect
    for link in opened:
        link.close()


def test_frames_survive_being_cut_anywhere():
    frames = [Frame(Kind.REQUEST, 1, "Echo", {"text": "é"}), Frame(Kind.HEARTBEAT), Frame(Kind.REPLY, 1, "", b"\0")]
    data = b"".join(map(encode, frames))
    for cut in range(len(data)):
        decoder = Decoder()
        assert decoder.feed(data[:cut]) + decoder.feed(data[cut:]) == frames


async def test_a_slow_request_does_not_hold_up_a_later_one(connect):
    release = asyncio.Event()

    async def echo(request):
        if request.text == "slow":
            await release.wait()
        return request.text

    client, _, _ = await connect({Echo: echo})
    slow = client.send(Echo("slow"))
    assert await client.request(Echo("quick")) == "quick" and not slow.done()
    release.set()
    assert await slow == "slow"


async def test_unknown_fields_are_ignored_and_an_unknown_request_leaves_the_link_open(connect):
    heard = []

    def echo(request):
        heard.append(request.text)
        if request.text == "missing":
            raise NotFound("no such thing")
        return request.text

    client, transport, _ = await connect({Echo: echo})
    transport.write(encode(Frame(Kind.REQUEST, 999, "Echo", {"text": "later", "added": 1})))
    with pytest.raises(Refused, match="Newer"):
        await client.request(Newer())
    with pytest.raises(NotFound, match="no such thing"):
        await client.request(Echo("missing"))
    assert heard == ["first", "later", "missing"]


async def test_requests_in_flight_are_bounded_and_each_wait_ends(connect):
    never = asyncio.Event()
    client, _, _ = await connect({Echo: lambda echo: echo.text if echo.text == "first" else never.wait()})
    with pytest.raises(Unreachable, match="no answer"):
        await client.request(Echo("hang"), 0.01)
    waiting = [client.send(Echo("hang")) for _ in range(links.MAX_IN_FLIGHT)]
    with pytest.raises(Refused, match="too many"):
        await client.request(Echo("one more"))
    client.close()
    assert all(isinstance(future.exception(), Unreachable | Refused) for future in waiting)
    never.set()


async def test_silence_ends_a_link(connect, monkeypatch):
    monkeypatch.setattr(links, "HEARTBEAT_SECONDS", 0.02)
    client, transport, _ = await connect({Echo: lambda echo: echo.text})
    transport.pause_reading()
    assert "silent" in await client.wait_closed()
