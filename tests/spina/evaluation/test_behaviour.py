import json
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

from protocol.errors import BadInput
from spina.commands.eval.behaviour import command
from spina.evaluation.behaviour.baselines import page_baselines
from spina.evaluation.behaviour.log import Log
from spina.evaluation.behaviour.measures import Evaluation, ndcg, pair_accuracy
from spina.evaluation.behaviour.replay import MODES, Replay

HEADER = "user task page query doc rank opened dwell_s label visit_label".split()  # noqa: SIM905


def simulated(users=7):
    """Everyone searches twice, and is likelier to open, and to stay with, the useful third and sixth results."""
    chance, rows = random.Random(0), []
    for page in range(2 * users):
        for rank in range(1, 9):
            useful = rank % 3 == 0
            opened = chance.random() < 0.2 + 0.6 * useful
            visit = (round(chance.uniform(1, 20) + 60 * useful), int(useful)) if opened else ("", "")
            values = (
                page // 2,
                "t",
                page,
                "glacier melt",
                f"d{rank}",
                rank,
                int(opened),
                visit[0],
                int(useful),
                visit[1],
            )
            rows.append(dict(zip(HEADER, values, strict=True)))
    return rows


@pytest.fixture
def write(tmp_path):
    def written(rows, encoding="utf-8", end="\n"):
        lines = ["\t".join(map(str, row)) + end for row in (rows[0], *(row.values() for row in rows))]
        (tmp_path / "log.tsv").write_bytes("".join(lines).encode(encoding))
        return tmp_path / "log.tsv"

    return written


def scores(path):
    return [line.split("\t") for line in Evaluation(Log.read(path)).scores_tsv().splitlines()[1:]]


def test_the_command_prints_tables_writes_scores_and_draws_the_curve(write, tmp_path):
    rows, out, curve = simulated(), tmp_path / "scores.tsv", tmp_path / "curve.svg"
    arguments = [str(write(rows)), "--scores", str(out), "--curve", str(curve), "--pooling"]
    figures = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).output)
    assert figures["pages"]["default"]["low"] > figures["pages"]["engine"]["high"]
    assert figures["pooling"]["by queries"]["mean"] > figures["pooling"]["engine"]["mean"]
    assert figures["curve"]["6"]["mean"] > figures["curve"]["2"]["mean"]
    header, *lines = (line.split("\t") for line in out.read_text().splitlines())
    assert header == ["pp", "pg", "gg", "default"]
    assert [bool(line[0]) for line in lines] == [bool(row["opened"]) for row in rows]
    assert ElementTree.parse(curve).find("{*}polyline") is not None
    assert "literal formula" in CliRunner().invoke(command, arguments[:1]).output


def test_no_score_reads_a_label(write):
    rows = simulated()
    assert scores(write(rows)) == scores(write([row | {"label": "", "visit_label": ""} for row in rows]))


def test_a_page_is_predicted_without_its_own_or_later_behaviour(write):
    rows = simulated()
    changed = [row | {"opened": row["rank"] // 8, "dwell_s": 500} if row["user"] == 0 else row for row in rows]
    before, after = ([line[1:] for line in scores(write(each))] for each in (rows, changed))
    assert before[:8] == after[:8] and before[8:16] != after[8:16]


def test_two_other_members_change_nothing(write):
    assert [line[2] for line in scores(write(simulated(3)))] == list("87654321") * 6


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n")])
def test_a_log_from_a_spreadsheet_reads_the_same(write, encoding, end):
    assert Log.read(write(simulated())) == Log.read(write(simulated(), encoding, end))


def test_a_log_from_a_data_frame_reads_the_same(write):
    def cell(name, value):
        return "NA" if value == "" else f"{value}.0" if name in HEADER[5:] else f'"{value}"'

    rows = [{name.upper(): cell(name, value) for name, value in reversed(row.items())} for row in simulated()]
    assert Log.read(write(simulated())) == Log.read(write(rows))


def test_a_bare_log_of_opens_is_scored_and_each_user_may_number_pages_from_one(write):
    rows = [{name: row[name] for name in ("user", "doc", "opened")} | {"page": row["page"] % 2} for row in simulated()]
    first_page = [float(line[3]) for line in scores(write(rows))[:8]]
    assert set(np.argsort(first_page)[-3:]) > {2, 5}


@pytest.mark.parametrize("change", [{"dwell_s": "inf"}, {"dwell_s": -1}, {"rank": "first"}, {"opened": ""}])
def test_a_bad_row_is_named(write, change):
    rows = simulated()
    rows[4] |= change
    with pytest.raises(BadInput, match=f"line 6: .*{next(iter(change))}"):
        Log.read(write(rows))


def test_a_liar_moves_a_far_result_but_not_to_the_top(write):
    rows = [
        row | {"rank": row["rank"] + 8 * more, "doc": f"{row['doc']}-{more}"}
        for more in range(3)
        for row in simulated()
    ]
    replay = Replay(Log.read(write(rows)).pages)
    honest, lied = np.transpose([replay.deceived(page, search, 22, 0) for page, search in replay.searches()])
    assert lied.mean() < honest.mean() and lied.min() >= 3


def test_the_figures_on_real_people(shared_data):
    means = []
    for name in ("web-search", "news-reading", "archive-search"):
        log = Log.read(shared_data / "behaviour" / f"{name}.tsv")
        replay = Replay(log.pages)
        means.append(np.mean(ndcg(log, replay.rank({"": MODES["default"]})[""]).values))
        baselines = {name: np.mean(ndcg(log, each).values) for name, each in page_baselines(log.pages).items()}
        assert means[-1] >= max(baselines.values()) - 0.01
        assert np.mean(ndcg(log, replay.rank({"": MODES["default"]}, colleagues=4)[""]).values) > baselines["engine"]
        if name == "news-reading":
            assert np.mean(pair_accuracy(log, replay.visits()).values) >= 0.71
    assert np.mean(means) >= 0.71
