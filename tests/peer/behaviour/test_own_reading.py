import pytest

from geometry.behaviour.reading import PRIOR_DIRECTION, coarse
from peer.behaviour.history import Need
from peer.text.query import parse
from protocol.policy import Policy
from tests.harness.behaviour import hits, places


@pytest.mark.parametrize("visits", [{0: 3, 4: 60}, {4: 60}, {0: 1, 4: 30}, {4: {"dwell_s": 2, "external": True}}])
async def test_my_own_reading_lifts_the_fifth_hit_above_the_first(bench, visits):
    member = await bench.member("a")
    assert member.search("glacier melt", "pp") == hits()
    await member.read("glacier melt", visits, scope="local")
    for searcher in (member, await bench.member("a")):
        ranked = searcher.search("glacier melt", "pp")
        assert places(ranked).index(4) < places(ranked).index(0) < 10
        assert [(reason.source, reason.effect > 0) for reason in ranked[places(ranked).index(4)].why] == [("pp", True)]
    assert member.search("tax law", "pp") == hits()


async def test_reading_counts_for_a_search_by_prefix_too(bench):
    member = await bench.member("a")
    await member.read("glaci*", {4: 120})
    assert places(member.search("glaci*", "pp"))[0] == 4
    assert member.search("tax*", "pp") == hits() and not member.behaviour.outbox.pending(Policy())


async def test_a_named_task_joins_queries_that_share_no_word(bench):
    member = await bench.member("a")
    await member.read("glacier", {1: 200}, task="thesis")
    assert places(member.search("ice", "pp", task="thesis"))[0] == 1
    assert member.search("ice", "pp", task="taxes") == hits()


async def test_a_visit_with_no_query_lifts_a_little_for_any(bench):
    member = await bench.member("a")
    await member.read("", {9: 200}, shown=[])
    assert 0 < places(member.search("ice", "pp")).index(9) < 9


async def test_a_later_glance_does_not_undo_a_close_reading(bench):
    member = await bench.member("a")
    for seconds in (200, 1):
        await member.read("glacier", {4: seconds})
    assert places(member.search("glacier", "pp"))[0] == 4


async def test_a_growing_report_counts_once_and_the_latest_wins(bench):
    member = await bench.member("a")
    await member.read("glacier", {4: 2}, report_id="r")
    (first,) = member.behaviour.history.latest()
    await member.read("glacier", {4: 90}, report_id="r")
    for history in (member.behaviour.history, (await bench.member("a")).behaviour.history):
        (click,) = history.latest()
        assert (click.visit.dwell_s, click.visit.time) == (90, first.visit.time)


async def test_what_was_read_for_a_need(bench):
    member = await bench.member("a")
    await member.read("glacier melt", {0: 2, 4: 120})
    await member.read("tax law", {7: 120})
    close, glance = member.behaviour.history.read_for(Need(parse("glacier retreat", ("en",))))
    assert glance.closeness < 0.4 < 0.55 < close.closeness and close.relatedness == 0.5


async def test_the_travelling_model_is_the_prior_until_twenty_visits(bench):
    member = await bench.member("a")
    habit = [{"dwell_s": 300, "scroll_turns": 0}, {"dwell_s": 1, "scroll_turns": 200}]
    await member.read("glacier", {place: habit[place % 2] for place in range(19)})
    assert member.behaviour.taste("pg", "", Policy()).model == coarse(PRIOR_DIRECTION)
    await member.read("glacier", {0: habit[0]})
    assert member.behaviour.taste("pg", "", Policy()).model[2] < 0
    assert member.behaviour.taste("gg", "", Policy()).model == []
