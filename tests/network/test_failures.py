"""The bounds asserted here are the product's own deadlines, not its speed."""

import asyncio
import signal
import time
from unittest.mock import Mock

import pytest

from peer.network.uplink import Listeners, Uplink
from protocol.errors import Unreachable
from protocol.membership import Notice
from tests.harness import wait_for, write_records


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    peers = [module_lab.peer(name, join=hub, shared={f"{name}.txt": f"comet {name}x"}) for name in "abc"]
    module_lab.ready()
    return hub, *peers


def within(seconds, work):
    began = time.monotonic()
    result = work()
    assert time.monotonic() - began < seconds
    return result


def complete(node, query="comet"):
    return (reply := node.search(query, rank="text"))["network"]["complete"] and reply["hits"]


def test_a_frozen_peer_is_named_and_the_rest_come_within_the_deadline(network):
    _, a, _, c = network
    c.signal(signal.SIGSTOP)
    reply = within(3, lambda: a.search("comet"))
    c.signal(signal.SIGCONT)
    assert sorted(hit["peer"] for hit in reply["hits"]) == ["a", "b"]
    assert reply["network"]["silent"] == ["c"] and not reply["network"]["complete"]
    assert "2 of 3 answered" in reply["network"]["reasons"][0]
    assert len(wait_for(lambda: complete(a))) == 3


def test_an_offline_peer_is_named_and_recovers_from_a_kill(network):
    _, a, b, _ = network
    before = complete(a)
    b.kill()
    wait_for(lambda: a.search("comet")["network"]["offline"] == ["b"])
    assert not a.search("unrelated")["network"]["complete"]
    with pytest.raises(Unreachable, match="b is offline"):
        a.raw(next(hit["id"] for hit in before if hit["peer"] == "b"))
    b.start().wait()
    assert complete(a) == before


def test_with_the_ultrapeer_frozen_or_gone_local_hits_come_with_a_warning(network, module_lab):
    hub, a, _, _ = network
    before = complete(a)
    for fail in (lambda: hub.signal(signal.SIGSTOP), hub.kill):
        fail()
        reply = within(3, lambda: a.search("comet"))
        assert [hit["peer"] for hit in reply["hits"]] == ["a"] and not reply["network"]["complete"]
        assert "ultra-peer" in reply["network"]["reasons"][0]
    assert "Incomplete" in (printed := a.run("search", "bx").stdout) and "No matches." not in printed
    hub.start().wait(peers=3)
    module_lab.ready()
    assert complete(a) == before


def test_a_kill_during_indexing_loses_nothing_and_doubles_nothing(lab):
    records = [{"_id": n, "text": f"record {n} " + f"filler{n % 997} " * 30} for n in range(25_000)]
    peer = lab.peer("lone", write_records(lab.folder / "records.jsonl", records))
    wait_for(lambda: peer.status()["documents"])
    peer.kill()
    assert peer.start().wait().status()["documents"] == 25_000
    assert peer.names("24999") == ["24999"] and peer.names("0") == ["0"]


def test_standbys_take_over_in_turn_and_give_way_again(lab):
    hub = lab.ultrapeer()
    standbys = {name: lab.peer(name, join=hub, standby=True) for name in ("one", "two")}
    plain = lab.peer("plain", join=hub, shared={"a.txt": "comet"})
    lab.ready()
    first, second = (standbys[name] for name in hub.status()["succession"])
    before = complete(plain)

    hub.kill()
    plain.wait(connected=False)
    assert within(5, lambda: wait_for(lambda: complete(plain))) == before
    first.wait(role="ultrapeer", peers=3, ready=True)
    assert second.wait().status()["role"] == "peer"
    newcomer = lab.peer("newcomer", join=first, shared={"b.txt": "comet tail"}).wait()

    first.kill()
    second.wait(role="ultrapeer", peers=3)
    assert len(wait_for(lambda: complete(plain))) == 2

    first.start()
    hub.start().wait(peers=4)
    lab.ready()
    assert [node.status()["role"] for node in (first, second)] == ["peer", "peer"]
    assert len(complete(newcomer)) == 2
    for node in lab.nodes:
        node.stop()


async def test_the_greeting_does_not_undo_a_notice_that_overtook_it():
    greeting, newer = Notice(addresses=["hub:1"]), Notice(addresses=["hub:1", "standby:1"])

    async def connect(addresses, hello, handlers):
        handlers[Notice](newer)  # As when both frames arrive in one read.
        return Mock(), greeting

    credentials, connected = Mock(connect=connect), asyncio.Event()
    uplink = Uplink(credentials, {}, Listeners(lambda _: connected.set(), Mock(), Mock()))
    uplink.start()
    await connected.wait()
    uplink.stop()
    credentials.remember.assert_called_with(newer)
