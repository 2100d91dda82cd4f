import random
import shutil
from contextlib import suppress

import pytest
from msgspec import msgpack

from protocol.behaviour import Contribute
from protocol.errors import Unreachable
from storage import ledgers
from tests.harness.behaviour import IDS, copy, places, totals
from ultrapeer.features.cells import OPENED, SHOWN


def losing(what):
    return lambda request: what if isinstance(request, Contribute) else None


async def cut_short(member, group, what):
    await member.read("glacier", {4: 120})
    with pytest.raises(Unreachable):
        await member.contribute(group, lose=losing(what))


@pytest.mark.parametrize("what", ["request", "reply"])
async def test_a_batch_counts_once_across_restarts(bench, what):
    await cut_short(await bench.member("a"), await bench.group(), what)
    member, group = await bench.member("a"), await bench.group()
    assert await member.contribute(group) == 10
    assert await member.contribute(group) == 0
    assert totals(group)[[SHOWN, OPENED]].tolist() == [10, 1]


async def test_a_copy_acknowledges_a_batch_that_it_shows(bench):
    old, new, member = await bench.group(), await bench.group("standby", writing=False), await bench.member("a")
    await cut_short(member, old, "reply")
    await copy(old, new)
    await new.begin_ledger()
    assert await member.contribute(new) == totals(new)[SHOWN] == 10


@pytest.mark.parametrize("what", ["request", "reply"])
async def test_a_batch_waits_until_its_ledger_is_known_and_does_not_hold_up_others(bench, what):
    old, new, member = await bench.group(), await bench.group("standby", writing=False), await bench.member("a")
    await copy(old, new)
    await cut_short(member, old, what)
    await new.begin_ledger()
    await member.read("moraine", {})
    assert await member.contribute(new) == totals(new)[SHOWN] == 10

    await old.close_ledger()
    await copy(old, new)
    assert await member.contribute(new) == 10
    assert totals(new)[SHOWN] == 20 and not member.behaviour.visits.outbox()


async def test_a_restored_ledger_is_not_taken_to_be_closed(bench):
    old, member = await bench.group(), await bench.member("a")
    await old._ledgers.database.scrub()
    (bench.folder / "restored").mkdir()
    shutil.copy(bench.folder / "ultrapeer" / "ledgers.db", bench.folder / "restored")
    await cut_short(member, old, "reply")
    restored = await bench.group("restored")
    await restored.begin_ledger(restored=True)
    assert await member.contribute(restored) == 0
    await copy(old, restored)
    assert await member.contribute(restored) == totals(restored)[SHOWN] == 10


async def test_members_are_counted_across_ledgers(bench):
    group, alone, asker = await bench.group(), await bench.group("alone"), await bench.member("z")
    await bench.all_read(group, "ab", "glacier", {4: 120})
    await group.begin_ledger()
    await bench.all_read(group, "ab", "glacier", {4: 120})
    assert places(asker.search("glacier", "gg", group))[0] == 0
    await bench.all_read(group, "c", "glacier", {4: 120})
    await bench.all_read(alone, "def", "glacier", {4: 120})
    assert asker.search("glacier", "gg", group) == asker.search("glacier", "gg", alone)


async def test_a_copy_is_always_a_whole_version_and_later_gets_only_the_changes(bench, monkeypatch):
    monkeypatch.setattr(ledgers, "PART_BYTES", 2000)
    group, standby = await bench.group(), await bench.group("standby", writing=False)
    await bench.all_read(group, "a", "glacier", {4: 120}, shown=IDS)
    parts = list(group.changes({}))
    assert len(parts) > 5 and all(len(msgpack.encode(part)) < 4000 for part in parts)
    for part in parts[:2] + parts[3:]:
        await standby.merge(part)
    assert not standby.versions() and not totals(standby).any()
    for part in parts + parts:
        await standby.merge(part)
    assert standby.versions() == group.versions() and totals(standby)[SHOWN] == 100

    await bench.all_read(group, "b", "glacier", {}, shown=IDS[:3])
    assert sum(len(part.cells) for part in group.changes(standby.versions())) == 3
    await copy(await bench.group(), standby)
    for part in parts:
        await standby.merge(part)
    assert totals(standby).tolist() == totals(group).tolist()


@pytest.mark.parametrize("seed", range(12))
async def test_sums_equal_what_was_reported_after_any_faults(bench, seed):
    """Two nodes may both write, as in a partition. Every report has its own word, and so its own cells."""
    chance = random.Random(seed)
    nodes = {name: await bench.group(name) for name in ("x", "y")}
    members = {name: await bench.member(name) for name in "ab"}
    reports = 0
    for _ in range(30):
        (one, other), name = chance.sample(list(nodes), 2), chance.choice(list(members))
        match chance.choice(["read", "read", "send", "send", "send", "copy", "term", "restart"]):
            case "read":
                await members[name].read(f"word{(reports := reports + 1)}", {1: 30}, shown=IDS[:2])
            case "send":
                with suppress(Unreachable):
                    await members[name].contribute(
                        nodes[one], lose=lambda _: chance.choice([None, None, "request", "reply"])
                    )
            case "copy":
                await copy(nodes[one], nodes[other])
            case "term":
                await nodes[one].begin_ledger()
            case "restart":
                nodes[one], members[name] = await bench.group(one), await bench.member(name)
    await nodes["y"].close_ledger()
    await copy(nodes["y"], nodes["x"])
    for member in members.values():
        await member.contribute(nodes["x"])
        assert not member.behaviour.outbox.pending(nodes["x"].policy)
    await copy(nodes["x"], nodes["y"])
    for node in nodes.values():
        assert totals(node)[[SHOWN, OPENED]].tolist() == [2 * reports, reports]
