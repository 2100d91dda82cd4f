import json

import pytest

from peer.extraction import extract, limits
from peer.extraction.records import read_records
from peer.extraction.result import Skip
from protocol.content import Content, Page

LINES = '{"_id": "a", "title": "Grüße", "text": "The café is open"}\n{"_id": 2, "text": "Schöne Grüße für später"}\n'
RECORDS = [
    Content([Page("The café is open")], "record", "a", "Grüße"),
    Content([Page("Schöne Grüße für später")], "record", "2"),
]


@pytest.fixture
def records(saved):
    return lambda data: [found for batch in read_records(saved("a.jsonl", data)) for found in batch]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\n \n"])
def test_however_it_was_saved(records, encoding, ending):
    assert records(LINES.replace("\n", ending).encode(encoding)) == RECORDS


def test_an_array_and_joined_exports(records):
    first, second = LINES.splitlines()
    assert records(f"[{first},{second}]") == records(f"[\n{first},\n{second}\n]") == RECORDS
    assert records(f"\ufeff{first}\n\ufeff{second}") == RECORDS


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_records_printed_over_several_lines(records, indent):
    fields = [json.loads(line) | {"other": {"nested": [{"a": "}"}]}} for line in LINES.splitlines()]
    assert records(json.dumps(fields, indent=indent)) == RECORDS
    assert records("\r\n".join(json.dumps(each, indent=indent) for each in fields)) == RECORDS
    cut, *rest = records("{\n" + LINES)
    assert (cut.key, rest) == ("line 1", RECORDS)
    first, second = LINES.splitlines()
    assert records(f'{{\n "records": [\n  {first},\n  {second}\n ]\n}}')[1:3] == RECORDS
    assert records(json.dumps(fields, indent=indent).replace(",\n", ",\n\n")) == RECORDS


def test_a_legacy_byte_far_into_the_file(records):
    assert records(b'{"_id": 1, "text": "plain"}\n' * 3000 + LINES.encode("cp1252"))[-2:] == RECORDS


def test_loose_fields(records):
    first, second = records(
        '{"_id": 7.0, "title": null, "text": ["a", "b"], "author": ["Ann", {"name": "Bo"}], "date": 1970, "url": "u"}\n'
        '{"_id": "x", "title": NaN, "text": "half \\ud83d\\u0000\ta\u2028b", "date": 1706659200000}'
    )
    assert first == Content([Page("a\n\nb")], "record", "7", "", "Ann; Bo", 0, "u")
    assert second == Content([Page("half \ta\u2028b")], "record", "x", date=1706659200)


def test_bad_lines_are_named_and_the_rest_is_read(records, monkeypatch):
    monkeypatch.setattr(limits, "RECORD", 5000)
    bad = ['{"_id": "cut', '{"text": "no id"}', '{"_id": " "}', "[" * 4000, json.dumps({"_id": 1, "text": "a" * 9000})]
    found = records("\n".join(["", *bad, LINES]))
    assert [skip.key for skip in found[:5]] == [f"line {number}" for number in range(2, 7)]
    assert "_id" in found[1].detail
    assert found[4].reason == "too large"
    assert found[5:] == RECORDS


def test_unclear_dates_are_reported_once(records):
    *contents, skip = records(LINES + '{"_id": 3, "date": "01/02/2024"}\n{"_id": 4, "date": "n.d."}')
    assert [content.date for content in contents] == [None] * 4
    assert isinstance(skip, Skip)
    assert (skip.key, "01/02/2024" in skip.detail, skip.detail[-1]) == ("line 3", True, "2")


def test_a_large_file_comes_in_batches(saved):
    path = saved("a.jsonl", "".join(json.dumps({"_id": number, "text": "a" * 10_000}) + "\n" for number in range(1000)))
    sizes = [len(batch) for batch in read_records(path)]
    assert (len(sizes), sum(sizes)) == (10, 1000)


def test_in_a_folder_only_records_are_records(saved, only):
    assert extract(saved("a.jsonl", LINES)).contents == RECORDS
    log = only("log.jsonl", '{"level": "info", "message": "caf\\u00e9\\nopen"}\n')
    assert (log.type, "café\nopen" in log.pages[0].text) == ("jsonl", True)
