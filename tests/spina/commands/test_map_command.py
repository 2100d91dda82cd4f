import json
import subprocess
import sys

import pytest


@pytest.fixture
def spina(tmp_path):
    for name in ("old", "new"):
        clicks = [
            {"user": user, "time": step, "query": f"glacier {word}", "doc": word, "text": f"{name} {word} \x1b[2J"}
            for user in range(6)
            for step, word in enumerate(["ice", "melt", "lake"])
        ]
        (tmp_path / name).write_text("\n".join(map(json.dumps, clicks)))

    def run(*arguments):
        command = [sys.executable, "-m", "spina", "--home", "home", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_two_logs_are_compared(spina, tmp_path):
    figures = json.loads(spina("map", "old", "new", "--json", "--out", "both.html").stdout)
    assert (figures["clicks"], figures["streams"]) == (36, 12)
    assert 0 < figures["roughness"] < 2
    assert [log["name"] for log in figures["logs"]] == ["old", "new"]
    assert (tmp_path / "both.html").read_text("utf-8").count('<section class="log">') == 2


def test_merged_files_are_one_log_and_json_alone_writes_no_page(spina, tmp_path):
    (log,) = json.loads(spina("map", "old", "new", "--merge", "--json").stdout)["logs"]
    assert (log["clicks"], log["users"]) == (36, 6)
    assert not list(tmp_path.glob("*.html"))


def test_with_no_history_it_says_so(spina):
    result = spina("map")
    assert (result.returncode, result.stdout[:18]) == (0, "Too little history")


@pytest.mark.parametrize(("out", "cause"), [("old", "would replace the log"), ("nowhere/map.html", "does not exist")])
def test_a_bad_place_for_the_page_is_refused_in_one_line(spina, tmp_path, out, cause):
    before = (tmp_path / "old").read_bytes()
    result = spina("map", "old", "--out", out)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert (tmp_path / "old").read_bytes() == before


def test_evaluation_prints_every_predictor(spina):
    printed = spina("eval", "map", "old").stdout
    assert all(name in printed for name in ("popular", "nearest", "geodesic", "trails", "roughness"))
