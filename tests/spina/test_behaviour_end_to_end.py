"""Behaviour through real processes, the HTTP API and the command line."""

import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import numpy as np
import pytest

from protocol.errors import BadInput, NotFound, Unreachable
from tests.harness import files_holding
from ultrapeer.features.cells import OPENED, SHOWN, rows_of

WORDS = [f"word{letter}x" for letter in "abcdefgh"]
FILES = {
    f"{number}.txt": "glacier melt " * (24 - 2 * number) + " ".join(WORDS) + f" filler{number}" * (10 + 9 * number)
    for number in range(12)
}


def ids(node, query, rank):
    return [hit["id"] for hit in node.search(query, rank=rank)["hits"]]


def read_the_fifth(node, query, shown, **more):
    visits = [{"id": shown[0], "dwell_s": 2}, {"id": shown[4], "dwell_s": 95}]
    return node.api.post(
        "/api/feedback", {"query": query, "scope": "network", "shown": shown, "visits": visits, **more}
    )


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    members = [module_lab.peer(name, "--contribute", join=hub) for name in "abc"]
    owner = module_lab.peer("owner", join=hub, shared=FILES)
    module_lab.ready()
    return hub, members, owner


def test_three_members_lift_the_fifth_hit_and_two_change_nothing(network):
    _, members, fourth = network
    before = {rank: ids(fourth, "glacier melt", rank) for rank in ("text", "gg", "pg", "default")}
    shown = before["text"]
    for member in members:
        assert {rank: ids(fourth, "glacier melt", rank) for rank in before} == before
        read_the_fifth(member, "glacier melt", shown)
        assert "20 votes" in member.run("contribute").stdout
    for query in ("glacier melt", "glacier"):
        for rank in ("gg", "pg", "default"):
            after = ids(fourth, query, rank)
            assert after.index(shown[4]) < after.index(shown[0])
    assert "colleagues" in json.dumps(fourth.search("glacier melt")["hits"][0]["why"])
    assert ids(fourth, "glacier melt", "text") == shown
    assert "contributing is off" in fourth.run("contribute", check=False).stderr


def test_votes_count_once_whoever_is_killed_while_they_are_sent(network):
    hub, (member, *_), _ = network

    def totals():
        with closing(sqlite3.connect(next(hub.home.rglob("ledgers.db")))) as database:
            sums = b"".join(used + held for used, held in database.execute("SELECT used, held FROM cells"))
            (batches,) = database.execute("SELECT sum(version) FROM ledgers").fetchone()
        return np.array([*rows_of(sums).sum(axis=0)[[SHOWN, OPENED]], batches])

    def contribute():
        with suppress(Unreachable):
            member.api.post("/api/contribute")

    before = totals()
    for word, (victim, delay) in zip(
        WORDS, [(hub, 0.005), (member, 0.015), (hub, 0.025), (member, 0.04)], strict=False
    ):
        read_the_fifth(member, word, ids(member, word, "text"))
        with ThreadPoolExecutor(1) as thread:
            sending = thread.submit(contribute)
            time.sleep(delay)  # picks a moment to kill, and waits for nothing
            victim.kill()
            sending.result()
        victim.start().wait()
        for node in (network[2], member):
            node.wait(connected=True, ready=True)
        member.api.post("/api/contribute")
    assert (totals() - before).tolist() == [40, 8, 4]
    assert member.api.get("/api/history/pending")["votes"] == []


def test_a_lone_peer_learns_from_its_user_and_forgets_when_told(lab, tmp_path):
    peer = lab.peer("alone", private=FILES).wait()
    shown = ids(peer, "glacier", "pp")
    assert read_the_fifth(peer, "glacier", shown, task="secret\x1b[2Jproject") == {"recorded": True}
    learnt = ids(peer, "glacier", "pp")
    assert learnt.index(shown[4]) < learnt.index(shown[0])
    assert peer.api.post("/api/bookmarks", {"id": shown[4]})["bookmarks"][0]["title"]

    listed = peer.run("history").stdout
    assert "dwell_s 95" in listed and "secret" in listed and "\x1b" not in listed
    assert json.loads(peer.run("history", "model", "--json").stdout)["visits"] == 2
    peer.run("history", "export", tmp_path / "history.jsonl")
    assert "--yes" in peer.run("history", "erase", check=False).stderr and files_holding(peer.home, "[2Jproject")
    assert "cannot be traced" in peer.run("history", "erase", "--yes").stdout
    assert not files_holding(peer.home, "[2Jproject") and not peer.api.get("/api/bookmarks")["bookmarks"]
    assert ids(peer, "glacier", "pp") == shown

    peer.run("history", "pause")
    assert read_the_fifth(peer, "glacier", shown) == {"recorded": False}
    assert "Imported 1 " in peer.run("history", "import", tmp_path / "history.jsonl").stdout
    assert ids(peer, "glacier", "pp") == learnt

    for path, body, error in [
        ("/api/feedback", {"visits": [{"id": shown[0], "dwell_s": -1}]}, BadInput),
        ("/api/history/erase", {}, BadInput),
        ("/api/history/erase", {"report_id": "none"}, NotFound),
        ("/api/history/settings", {"retention_days": 0}, BadInput),
    ]:
        with pytest.raises(error):
            peer.api.post(path, body)
    assert peer.api.get("/api/history")["total"] == 1
