import pytest

from peer.behaviour.votes import signed
from peer.text.analyser import term_of
from protocol.behaviour import FEATURES, UNIT, Contribute, Vote
from protocol.errors import Refused
from tests.harness.behaviour import IDS, key_of, totals
from ultrapeer.features import cells
from ultrapeer.features import group as group_module
from ultrapeer.features.cells import EXPECTED, OPENED, SHOWN, TOTALS


async def send(group, votes, signer="a"):
    standing = group.resume("a")
    batch = Contribute(standing.ledger, standing.last + 1, signed(votes, group.policy, key_of(signer)))
    return await group.contribute(batch, "a", key_of("a").public_key(), lambda term, _: term != 13)


async def test_values_are_clipped_and_a_member_weighs_once(bench):
    group = await bench.group()
    wild = Vote(1, IDS[0], 10**9, {"dwell_s": 10**9, "scroll_depth": -(10**9), "copies": -5, "future": 1})
    for _ in range(3):
        await send(group, [wild] * 20)
    sums = totals(group)
    assert (sums[SHOWN], sums[OPENED], sums[EXPECTED]) == (1, 1, 0.4 * UNIT)
    assert sums[TOTALS].tolist() == [3 * UNIT, -3 * UNIT] + [0] * (len(FEATURES) - 2)


async def test_a_member_may_open_later_what_was_shown_and_vote_again_after_a_half_life(bench, monkeypatch):
    group = await bench.group()
    await send(group, [Vote(1, IDS[0], 100)])
    await send(group, [Vote(1, IDS[0], 100, {})])
    assert totals(group)[[SHOWN, OPENED]].tolist() == [1, 1]
    later = cells.this_month() + cells.HALF_LIFE_MONTHS
    monkeypatch.setattr(cells, "this_month", lambda: later)
    await send(group, [Vote(1, IDS[0], 100, {})])
    assert totals(group)[[SHOWN, OPENED]].tolist() == [2, 2]


async def test_a_batch_number_counts_once_whatever_it_holds(bench):
    group = await bench.group()
    await send(group, [Vote(1, IDS[0], 100)])
    again = Contribute(group.resume("a").ledger, 1, signed([Vote(2, IDS[0], 100)], group.policy, key_of("a")))
    receipt = await group.contribute(again, "a", key_of("a").public_key(), lambda *_: True)
    assert receipt.outcome == "counted" and totals(group)[SHOWN] == 1


async def test_votes_under_another_key_are_refused_whole(bench):
    group = await bench.group()
    with pytest.raises(Refused, match="not signed"):
        await send(group, [Vote(1, IDS[0], 100)], signer="b")
    assert not totals(group).any() and group.resume("a").last == 0


async def test_stems_that_no_shared_document_holds_are_dropped(bench):
    group = await bench.group()
    await send(group, [Vote(13, IDS[0], 100), Vote(14, IDS[0], 100)])
    assert totals(group)[SHOWN] == 1


async def test_a_member_is_rate_limited_and_loses_nothing(bench, monkeypatch):
    group, member = await bench.group(), await bench.member("a")
    await member.read("glacier melt", {})
    with monkeypatch.context() as patch, pytest.raises(Refused, match="within an hour"):
        patch.setattr(group_module, "VOTES_AN_HOUR", 15)
        await member.contribute(group)
    assert await member.contribute(group) == totals(group)[SHOWN] == 20


async def test_the_files_hold_no_word_stem_or_signature_and_no_tag_twice(bench):
    group = await bench.group()
    await bench.all_read(group, "a", "glacier", {4: 120})
    (vote,) = signed([Vote(term_of("glacier"), IDS[4], 0)], group.policy, key_of("a"))
    stored = b"".join(path.read_bytes() for path in (bench.folder / "ultrapeer").iterdir())
    assert IDS[4].encode() in stored
    assert not any(secret in stored for secret in (b"glacier", vote.pool.to_bytes(8), vote.signature[:8]))
    assert len({tag for part in group.changes({}) for cell in part.cells for tag in cell.voters}) == 10
