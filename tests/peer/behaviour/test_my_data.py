import json
import time

import pytest

from peer.behaviour import my_data, ubi
from peer.behaviour.behaviour import DAY
from protocol.errors import BadInput
from protocol.policy import Policy
from storage.visits import Report, Visit
from tests.harness.behaviour import IDS, hits


def on_disk(bench):
    return b"".join(path.read_bytes() for path in (bench.folder / "a").iterdir())


def imported(lines):
    return ubi.read("\r\n\r\n".join(json.dumps(line) for line in lines), ("en",), time.time())


async def test_erasing_leaves_nothing_in_the_files(bench):
    member = await bench.member("a")
    for seconds in range(50):
        await member.read("embarrassing " * 99, {4: seconds}, report_id=f"r{seconds % 5}", task="confidential")
    await member.read("harmless", {}, shown=[], report_id="kept")
    assert await member.behaviour.erase(report_id="r0") == 1
    assert b"embarrassing" in on_disk(bench)
    assert await member.behaviour.erase() == 5
    assert not any(word in on_disk(bench) for word in (b"embarrassing", b"confidential", IDS[4].encode()))
    assert member.search("embarrassing", "pp") == hits() and not member.behaviour.outbox.pending(Policy())


async def test_reports_expire_after_ninety_days(bench, monkeypatch):
    await (await bench.member("a")).read("ancient", {4: 60})
    now = time.time()
    for days, kept in ((89, 1), (91, 0)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * DAY)
        assert len((await bench.member("a")).behaviour.history.latest()) == kept
    assert b"ancient" not in on_disk(bench)


async def test_nothing_is_recorded_while_paused(bench):
    await (await bench.member("a")).behaviour.keep(paused=True)
    member = await bench.member("a")
    assert not await member.read("glacier", {4: 60}) and not member.behaviour.visits.count()


async def test_pending_votes_are_shown_with_their_words(bench):
    member = await bench.member("a")
    await member.read("Glaciers", {0: 20}, shown=IDS[:2])
    opened, passed = my_data.pending_json(member.behaviour, Policy())
    assert (opened["about"], opened["features"], passed["opened"]) == ("glaciers", {"dwell_s": 0}, False)


async def test_an_export_imports_whole_and_once_and_is_never_contributed(bench):
    old, new = await bench.member("a"), await bench.member("b")
    await old.read("glacier mélt", {0: 2, 4: {"dwell_s": 90, "copies": 2}}, task="thesis", report_id="x" * 150)
    await old.read("", {9: 30}, shown=[])
    exported = b"".join(ubi.export(old.behaviour.visits.reports()))
    query, _, click, *_ = map(json.loads, exported.splitlines())
    assert query["query_response_hit_ids"] == IDS[:10] and query["timestamp"].endswith("Z")
    assert click["query_id"] == query["query_id"] and len(query["query_id"]) <= 100
    assert click["event_attributes"]["position"] == {"ordinal": 5}

    for added in (2, 0):
        assert await new.behaviour.adopt(ubi.read(exported.decode(), ("en",), time.time())) == added
    assert b"".join(ubi.export(new.behaviour.visits.reports())) == exported
    assert new.search("glacier mélt", "pp") == old.search("glacier mélt", "pp")
    assert not new.behaviour.outbox.pending(Policy())


def test_records_from_another_application_are_read_in_any_order():
    event = {"query_id": "q", "timestamp": "2025-03-01T10:00:00", "event_attributes": {"object": {"object_id": 7}}}
    (report,) = imported(
        [
            event | {"action_name": "click"},
            event | {"action_name": "impression", "event_attributes": {"object": {"object_id": 8}}},
            {"query_id": "q", "user_query": "glacier", "query_response_hit_ids": ["8", "7"]},
        ]
    )
    assert (report.query, report.shown, report.time) == ("glacier", ["8", "7"], 1740823200)
    assert [visit.id for visit in report.visits] == ["7"]


def test_a_search_engines_export_is_read_as_the_map_reads_it():
    result = {"object_id": 7, "object_detail": {"name": "Ice"}}
    event = {"action_name": "result_click", "timestamp": 1740823200000, "event_attributes": {"object": result}}
    (report,) = imported([{"index": {}}, {"_source": event | {"user_query": "glacier"}}])
    assert (report.query, report.time, report.visits[0].title) == ("glacier", 1740823200, "Ice")


def test_an_export_keeps_what_content_feedback_needs():
    visit = Visit(id="a", time=5, title="Ice", dwell_s=90, vector=bytes(9), type="pdf", folder=2**62 + 1, date=-7)
    exported = b"".join(ubi.export([Report("r", 5, visits=[visit])]))
    assert ubi.read(exported.decode(), ("en",), 10)[0].visits == [visit]


@pytest.mark.parametrize("line", [[], {}, {"user_query": "glacier", "timestamp": "soon"}])
def test_a_bad_record_is_named(line):
    with pytest.raises(BadInput, match="line 3"):
        imported([{"user_query": "glacier"}, line])
