import json
import math
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from peer.ranking.diversity import DEFAULT, METHODS
from protocol.errors import BadInput
from spina.evaluation import diversity_simulation as simulation
from spina.evaluation.diversity import ENGINE, adjusted_rand, alpha_ndcg, evaluate, subtopic_recall
from spina.evaluation.diversity_topics import read_topics

SUBJECTS = ["planet orbit crater"] * 11 + ["metal toxic thermometer"] * 3
FILES = {
    "topics.txt": ["ID\tdescription", "1\tMercury"],
    "results.txt": ["ID\turl\ttitle\tsnippet"]
    + [f"1.{rank}\t\tMercury &amp;amp; café\t{words} page{rank}" for rank, words in enumerate(SUBJECTS, 1)],
    "STRel.txt": ["subTopicID\tresultID"] + [f"1.{1 + (rank > 11)}\t1.{rank}" for rank in range(1, 15)],
}


def write(folder, encoding="utf-8", newline="\n"):
    for name, lines in FILES.items():
        (folder / name).write_bytes(newline.join(lines).encode(encoding))
    return folder


def spina(*arguments):
    command = [sys.executable, "-m", "spina", "eval", "diversity", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_measures_on_worked_examples():
    assert subtopic_recall([{"a"}] * 10 + [{"b", "c"}]) == 1 / 3
    assert alpha_ndcg([{"a"}, {"b"}, {"a"}]) == 1
    assert alpha_ndcg([{"a"}, {"a"}, {"b"}]) == pytest.approx(
        (1 + 0.5 / math.log2(3) + 1 / 2) / (1 + 1 / math.log2(3) + 0.5 / 2)
    )
    assert adjusted_rand("aabb", "yyxx") == 1
    assert adjusted_rand("aabb", "xyxy") == pytest.approx(-0.5)
    assert adjusted_rand("aabc", "xxyy") == pytest.approx(4 / 7)


def test_the_command_reports_every_method_and_writes_a_run(tmp_path):
    report = json.loads(spina(write(tmp_path), "--json", "--run", tmp_path / "run").stdout)
    assert list(report["methods"]) == [ENGINE, *METHODS]
    assert [report["methods"][name]["recall"]["mean"] for name in (ENGINE, DEFAULT)] == [0.5, 1]
    run = [line.split()[2] for line in (tmp_path / "run").read_text().splitlines()]
    assert run[:2] == ["1.1", "1.12"]
    assert sorted(run) == sorted(f"1.{rank}" for rank in range(1, 15))


def test_an_unknown_method_is_one_line(tmp_path):
    done = spina(write(tmp_path), "--method", "best")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "choose from" in done.stderr


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\n\n")])
def test_files_as_people_save_them(tmp_path, encoding, newline):
    clean = read_topics(write(tmp_path))
    assert clean[0].texts[0].startswith("Mercury & café\n")
    assert read_topics(write(tmp_path, encoding, newline)) == clean


def test_a_result_may_have_no_text(tmp_path):
    with (write(tmp_path) / "results.txt").open("a") as results:
        results.write("\n1.15\thttp://example.org")
    assert read_topics(tmp_path)[0].results[-1] == "1.15"


def test_bad_files_name_the_cause(tmp_path):
    with pytest.raises(BadInput, match=r"has no STRel\.txt"):
        read_topics(tmp_path)
    (write(tmp_path) / "results.txt").write_text("ID\turl\ttitle\tsnippet\nfirst\t\ta\tb\n")
    with pytest.raises(BadInput, match=r"'first'.*TOPIC\.RANK"):
        read_topics(tmp_path)


def test_ambient_targets(shared_data):
    report = evaluate(read_topics(shared_data / "ambient"), [DEFAULT])
    assert report.methods[DEFAULT].recall.mean >= 0.57
    assert report.methods[DEFAULT].alpha_ndcg.mean >= report.methods[ENGINE].alpha_ndcg.mean
    assert report.agreement.stalls.mean > report.agreement.k_means


def test_the_hull_meets_the_rare_cluster_long_before_sampling():
    curves = simulation.simulate(trials=40)
    assert simulation.needed(curves[simulation.SAMPLING]) == 777
    assert simulation.needed(curves[simulation.HEAVY_TAILS]) <= 100 < simulation.needed(curves[simulation.RANDOM_AXES])
    assert len(ElementTree.fromstring(simulation.plot(curves)).findall("{*}polyline")) == 3
