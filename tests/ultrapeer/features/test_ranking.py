import math

import pytest

from protocol.search import Candidate
from tests.harness.behaviour import IDS, hits, places
from ultrapeer.features import cells

MODES = ("gg", "pg", "default")
TEXT_ORDER = list(range(100))


@pytest.mark.parametrize(
    ("query", "visits"),
    [
        ("glacier", {0: 3, 4: 60}),
        ("glacier melt rate", {0: 1, 4: 180}),
        ("glacier melt", {0: 5, 4: 45}),
        ("glacier", {4: 60}),
        ("glacier", {0: {"dwell_s": 2, "scroll_depth": 0.05}, 4: {"dwell_s": 95, "scroll_depth": 0.9, "copies": 1}}),
    ],
)
async def test_three_members_lift_the_fifth_hit_and_two_change_nothing(bench, query, visits):
    group, fourth = await bench.group(), await bench.member("d")
    await bench.all_read(group, "abab", query, visits)
    assert all(fourth.search(query, mode, group) == hits() for mode in MODES)
    assert group.share_changed == 0

    await bench.all_read(group, "c", query, visits)
    for mode in MODES:
        ranked = fourth.search(query, mode, group)
        assert places(ranked).index(4) < places(ranked).index(0) < 10
        assert ranked[0].lift - ranked[places(ranked).index(0)].lift > math.log(10)  # it would win from tenth place too
        assert ranked[0].why[0].effect > 0 and "more often" in ranked[0].why[0].text
        assert [hit.score for hit in ranked] == [hit.score for hit in hits()]
    assert group.share_changed == 0.5


async def test_similar_queries_share_evidence_and_unrelated_ones_do_not(bench):
    group, asker = await bench.group(), await bench.member("d")
    await bench.all_read(group, "abc", "glacier melt", {4: 120})
    same, similar = (asker.search(query, "gg", group) for query in ("melting glaciers", "glacier retreat"))
    assert places(same)[0] == places(similar)[0] == 4 and same[0].lift > similar[0].lift
    assert asker.search("tax law", "default", group) == hits()


async def test_pooling_by_listed_task(bench):
    group, asker = await bench.group(pooling="tasks", tasks=["survey", "budget"]), await bench.member("d")
    await bench.all_read(group, "abc", "glacier", {4: 120}, task="survey")
    assert places(asker.search("ice", "gg", group, "survey"))[0] == 4
    assert places(asker.search("glacier", "gg", group, "budget")) == TEXT_ORDER
    assert asker.behaviour.taste("pg", "my divorce", group.policy).task == ""


async def test_pooling_over_everything(bench):
    group, asker = await bench.group(pooling="everything"), await bench.member("d")
    await bench.all_read(group, "abc", "glacier", {4: 120})
    assert places(asker.search("tax law", "gg", group))[0] == 4


async def test_identical_copies_pool_their_cells(bench):
    group, asker = await bench.group(), await bench.member("d")
    await bench.all_read(group, "abc", "glacier", {4: 120})
    candidates = hits()
    candidates[4] = Candidate(4, candidates[4].score, ["another-copy", IDS[4]])
    assert places(asker.search("glacier", "gg", group, candidates=candidates))[0] == 4


async def test_a_cell_is_refreshed_only_by_three_more_members(bench):
    group, asker = await bench.group(), await bench.member("z")
    await bench.all_read(group, "abc", "glacier", {4: 120})
    before = asker.search("glacier", "gg", group)
    await bench.all_read(group, "de", "glacier", {7: 120})
    assert asker.search("glacier", "gg", group) == before
    await bench.all_read(group, "f", "glacier", {})
    assert places(asker.search("glacier", "gg", group)).index(7) < 3


async def test_evidence_fades(bench, monkeypatch):
    group, asker = await bench.group(), await bench.member("d")
    await bench.all_read(group, "abc", "glacier", {4: 120})
    later = cells.this_month() + 48
    monkeypatch.setattr(cells, "this_month", lambda: later)
    assert places(asker.search("glacier", "gg", group))[:5] == TEXT_ORDER[:5]


async def test_one_dishonest_member_among_ten_cannot_lift_a_far_result_to_the_top(bench):
    group, liar = await bench.group(), await bench.member("liar")
    await bench.all_read(group, "abcdefgh", "glacier", {}, shown=IDS[:30])
    wild = dict.fromkeys(("dwell_s", "scroll_depth", "scroll_turns", "copies", "prints", "bookmarks"), 1e6)
    for _ in range(10):
        await liar.read("glacier", {20: wild}, shown=IDS[:30])
        await liar.contribute(group)
    await bench.all_read(group, "i", "glacier", {}, shown=IDS[:30])
    asker = await bench.member("z")
    for mode in MODES:
        assert 3 <= places(asker.search("glacier", mode, group)).index(20) < 20


async def test_a_far_result_reaches_the_top_three_with_six_readers_or_with_my_own_reading(bench):
    group, asker = await bench.group(), await bench.member("z")
    await bench.all_read(group, "abc", "glacier", {20: 200}, shown=IDS[:30])
    assert places(asker.search("glacier", "default", group)).index(20) == 3
    await asker.read("glacier", {20: 200}, shown=[])
    assert places(asker.search("glacier", "default", group))[0] == 20
    await bench.all_read(group, "def", "glacier", {20: 200}, shown=IDS[:30])
    assert places(asker.search("glacier", "gg", group))[0] == 20
