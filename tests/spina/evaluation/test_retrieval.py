import json
from statistics import mean

import ir_measures
import pytest
from click.testing import CliRunner

from peer.meaning.models import DEFAULT_MODEL, find_model
from protocol.content import Content, Page
from protocol.errors import BadInput, SpinaError
from spina.commands.eval.retrieval import command
from spina.evaluation.collection import Collection
from spina.evaluation.retrieval import language_in, trec_lines

RECORDS = {
    "a": "The wings of the aircraft flutter at high speed.",
    "b": "The wings of the aircraft flutter at high speed.",
    "c": "Heat passes through the boundary layer of the wing.",
    "d": "The library lends books to its readers.",
}


@pytest.fixture
def collection(tmp_path):
    queries = {"1": "fluttering wings", "2": "unheard of", "3": "books"}
    for name, texts in (("corpus", RECORDS), ("queries", queries)):
        lines = [json.dumps({"_id": key, "text": text}) for key, text in texts.items()]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(lines))
    (tmp_path / "qrels").mkdir()
    (tmp_path / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\ta\t1\n1\tb\t1\n2\tc\t1\n3\td\t0\n")
    return tmp_path


def evaluate(*arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


def test_copies_all_count_and_a_query_that_finds_nothing_scores_zero(collection):
    result = evaluate(collection, "--run", collection / "run", "--languages", "en")
    assert "text        0.500 [0.000, 1.000]" in result.stdout
    assert (collection / "run").read_text().splitlines()[:2] == ["1 Q0 a 1 3 spina-default", "1 Q0 b 2 2 spina-default"]


@pytest.mark.parametrize("mode", ["text", "default"])
def test_a_network_gives_the_run_of_one_index(collection, mode):
    for peers in (1, 3):
        options = ["--rank", mode, "--peers", peers, "--languages", "en", "--run", collection / f"run{peers}"]
        assert ("of 3 peers" in evaluate(collection, *options).stdout) == (peers == 3)
    assert (collection / "run3").read_text() == (collection / "run1").read_text() != ""


def test_semantic_adds_its_rows_and_keeps_the_embeddings(collection):
    try:
        find_model(DEFAULT_MODEL)
    except SpinaError as error:
        pytest.skip(str(error))
    options = ["--rank", "semantic", "--embeddings", collection / "kept.db", "--languages", "en", "--json"]
    first, second = (json.loads(evaluate(collection, *options).stdout) for _ in range(2))
    assert first == second and (collection / "kept.db").exists()
    assert {"embeddings", "fused", "joint"} < first["ndcg@10"].keys()
    assert first["ndcg@10"]["semantic"]["ndcg"] == 0.5


def test_judgments_from_a_spreadsheet_and_unclear_dates_change_nothing(collection):
    clean = Collection.read(collection)
    rows = ["Score\tcorpus-id\tquery-id", "1.0\ta\t1", "1.0\tb\t1", "1.0\tc\t2", "0.0\td\t3"]
    (collection / "qrels/test.tsv").write_bytes("\r\n".join(rows).encode("utf-16"))
    lines = [json.dumps({"_id": key, "text": text, "date": "spring"}) for key, text in RECORDS.items()]
    (collection / "corpus.jsonl").write_text("\n".join(lines))
    assert Collection.read(collection) == clean


def test_the_language_of_a_catalogue_is_that_of_its_titles():
    titles = ["Die Geschichte der deutschen Sprache", "Einführung in das bürgerliche Recht", "Ars amatoria"]
    records = [Content([Page("")], "record", title, title=title) for title in titles]
    assert language_in(Collection(records, {}, {})) == "de"


def test_bad_input_is_named(collection):
    assert "choose from text, default" in evaluate(collection, "--rank", "best").stderr
    assert "does not exist" in evaluate(collection, "--run", collection / "missing/run").stderr
    with pytest.raises(BadInput, match="spaces"):
        list(trec_lines({"1": ["two words"]}, "text"))
    (collection / "qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\n1\ta\t0\n")
    with pytest.raises(BadInput, match="no query has a relevant document"):
        evaluate(collection, "--languages", "en")


def test_default_beats_text_on_cranfield_and_another_scorer_agrees(shared_data, tmp_path):
    folder = shared_data / "collections/cranfield"
    report = json.loads(evaluate(folder, "--run", tmp_path / "run", "--json").stdout)
    rows = report["ndcg@10"]
    assert report["languages"] == ["en"]
    assert rows["default"]["ndcg"] > rows["text"]["ndcg"] + 0.02 and rows["default"]["p"] < 0.01

    judged = [line.split("\t") for line in (folder / "qrels/test.tsv").read_text().splitlines()[1:]]
    qrels = [ir_measures.Qrel(query, document, int(grade)) for query, document, grade in judged]
    run = ir_measures.read_trec_run(str(tmp_path / "run"))
    (theirs,) = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, run).values()
    assert rows["default"]["ndcg"] == pytest.approx(theirs)


@pytest.mark.long
def test_the_figures_on_six_english_collections(shared_data):
    text, default = [], []
    for name in ("cranfield", "npl", "lisa", "time", "scifact", "nfcorpus-test"):
        figures = json.loads(evaluate(shared_data / "collections" / name, "--json").stdout)["ndcg@10"]
        text.append(figures["text"]["ndcg"])
        default.append(figures["default"]["ndcg"])
        assert default[-1] >= text[-1] - 0.01, name
    assert mean(text) >= 0.505 and mean(default) >= 0.517
