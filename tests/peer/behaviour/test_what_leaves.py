from contextlib import suppress

import pytest
from msgspec import structs

from peer.behaviour.feedback import Feedback, Searched
from peer.text.query import parse
from protocol.behaviour import Contribute
from protocol.errors import Unreachable
from protocol.policy import Policy
from protocol.search import Candidate, Statistics
from tests.harness.behaviour import IDS, Wire, key_of, totals
from ultrapeer.features.cells import OPENED, SHOWN


@pytest.mark.parametrize("how", [{"contributing": False}, {"scope": "local"}])
async def test_nothing_is_sent_of_local_searches_or_from_before_contributing_was_on(bench, how):
    member, wire = await bench.member("a"), Wire(await bench.group(), "a")
    await member.read("glacier", {4: 120}, report_id="r", **how)
    await member.read("glacier", {4: 130}, report_id="r")
    assert await member.send(wire) == 0 and not wire.sent


async def test_turning_contributing_off_withdraws_what_was_pending(bench):
    member, group = await bench.member("a"), await bench.group()
    await member.read("glacier", {4: 120})
    await member.behaviour.withdraw()
    assert await member.contribute(group) == 0 and member.behaviour.history.latest()


async def test_private_and_unshared_ids_never_leave(bench):
    member, group = await bench.member("a"), await bench.group()
    member.private.add(IDS[0])
    await member.read("glacier", {0: 60, 1: 60, 2: 60})
    member.private.add(IDS[1])
    with suppress(Unreachable):
        await member.contribute(group, lose=lambda request: "request" if isinstance(request, Contribute) else None)
    member.private.symmetric_difference_update({IDS[0], IDS[2]})
    await member.send(wire := Wire(group, "a"))
    assert [vote.document for vote in wire.sent[0].votes] == IDS[3:10]


async def test_stems_that_the_network_lacks_stay_here_and_copies_meet_in_one_cell(bench):
    member, query = await bench.member("a"), parse("glacier zebra", ("en",))
    member.private.add("a-private")
    copies = {"m-mine": Candidate(0, 1, ["m-mine", "b-theirs", "a-private"])}
    searched = Searched(query, copies, statistics=Statistics(9, 9, [0, 3]))
    await member.behaviour.record(Feedback("glacier zebra", "network", shown=["m-mine"]), searched, contributing=True)
    (vote,) = member.behaviour.outbox.pending(Policy())
    assert (vote.pool, vote.document) == (query.terms[1][0], "b-theirs")


async def test_the_pending_votes_are_exactly_those_sent(bench):
    member, group = await bench.member("a"), await bench.group()
    for number in range(7):
        await member.read(f"glacier word{number}", {number: 10 * number}, shown=IDS)
    pending = member.behaviour.outbox.pending(group.policy)
    await member.send(wire := Wire(group, "a"))
    batches = [request for request in wire.sent if isinstance(request, Contribute)]
    assert len(batches) == 2
    assert [structs.replace(vote, signature=b"") for batch in batches for vote in batch.votes] == pending


async def test_a_report_that_grows_after_it_was_sent_adds_only_what_is_new(bench):
    member, group = await bench.member("a"), await bench.group()
    await member.read("glacier", {0: 5}, report_id="r")
    assert await member.contribute(group) == 10
    await member.read("glacier", {0: 50, 4: 90}, report_id="r", shown=IDS[:12])
    assert await member.contribute(group) == 3
    assert totals(group)[[SHOWN, OPENED]].tolist() == [12, 2]


async def test_the_timer_leaves_a_report_that_is_still_growing(bench):
    member, group = await bench.member("a"), await bench.group()
    await member.read("glacier", {0: 5})
    assert await member.behaviour.contribute(Wire(group, "a"), group.policy, key_of("a"), quiet_s=600) == 0
    assert await member.contribute(group) == 10
