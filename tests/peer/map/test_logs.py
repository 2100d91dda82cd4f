import json

import pytest

from peer.map import logs
from peer.map.clicks import Click
from peer.map.logs import read_logs
from protocol.errors import BadInput

CLICK = {"user": 7, "time": 12.5, "query": "冰川 melt", "doc": "d1", "text": "Café"}


@pytest.fixture
def save(tmp_path):
    def save(name, *records):
        (tmp_path / name).write_text("\n".join(json.dumps(record) for record in records))
        return tmp_path / name

    return save


def event(action="click", **fields):
    result = {"object_id": 42, "description": "Ice", "object_detail": {"title": "Glaciers"}}
    usual = {"query_id": "q1", "timestamp": "1970-01-01T01:01:00+01:00", "event_attributes": {"object": result}}
    return {"action_name": action} | usual | fields


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_log_reads_the_same_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "log.jsonl"
    path.write_bytes(f"\r\n{json.dumps(CLICK, ensure_ascii=False)}\r\n  \r\n".encode(encoding))
    assert read_logs([path]) == [("log.jsonl", [Click("7", 12.5, "冰川 melt", "d1", "Café")])]


@pytest.mark.parametrize(
    "time", [1_700_000_000, "1700000000", 1_700_000_000_000, "2023-11-14T22:13:20Z", "2023-11-14 22:13:20"]
)
def test_times(save, time):
    assert read_logs([save("log", CLICK | {"time": time})])[0].clicks[0].time == 1_700_000_000


def test_half_an_emoji_and_a_data_frames_nan_do_not_stop_a_log(save):
    (log,) = read_logs([save("log", CLICK | {"text": "Café\ud83d"}, CLICK | {"query": float("nan"), "text": None})])
    assert [(click.query, click.text) for click in log.clicks] == [("冰川 melt", "Café"), ("", "")]


def test_ubi_clicks_are_joined_to_their_queries(save):
    search = {"query_id": "q1", "user_query": "glacier", "client_id": "c1"}
    events = [event("impression"), event(), event(event_attributes={"position": {"ordinal": 1}})]
    expected = [Click("c1", 60, "glacier", "42", "Glaciers\nIce")]
    assert read_logs([save("both", *events, search)])[0].clicks == expected
    assert read_logs([save("queries", search), save("events", *events)]) == [("events", expected)]
    assert read_logs([save("export", {"index": {}}, search, {"_source": event()})])[0].clicks == expected


def test_two_ubi_set_ups_may_use_the_same_query_ids(save):
    files = [(save(f"{q}-queries", {"query_id": "q1", "user_query": q}), save(q, event())) for q in ("old", "new")]
    assert [log.clicks[0].query for log in read_logs([*files[0], *files[1]])] == ["old", "new"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"user": "u", "time": 1, "query": "q"}, '"doc" is missing'),
        (CLICK | {"time": "noon"}, "'noon' is neither"),
        (CLICK | {"time": "nan"}, "'nan' is neither"),
        (CLICK | {"query": ["q"]}, '"query" is not text'),
        ([CLICK], "not a JSON object"),
    ],
)
def test_a_bad_line_is_named(save, record, cause):
    with pytest.raises(BadInput, match=f"line 2: .*{cause}"):
        read_logs([save("log", CLICK, record)])


def test_a_file_without_clicks_is_refused(save):
    for path in (save("empty"), save("queries", {"query_id": "q1", "user_query": "glacier"})):
        with pytest.raises(BadInput, match="holds no clicks"):
            read_logs([path])


def test_the_limit_counts_all_files(save, monkeypatch):
    monkeypatch.setattr(logs, "MOST_CLICKS", 3)
    with pytest.raises(BadInput, match="limit of 3 clicks"):
        read_logs([save("a", CLICK, CLICK), save("b", CLICK, CLICK)])
