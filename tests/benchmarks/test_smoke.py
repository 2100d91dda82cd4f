import random

import pytest

from benchmarks.comparison import Comparison
from benchmarks.measuring import Corpus
from tests.harness import write_records


@pytest.mark.long
def test_the_comparison_runs_on_a_small_corpus_and_every_search_is_complete(tmp_path, capsys):
    chance, words = random.Random(0), [f"word{number}" for number in range(200)]
    records = [{"_id": str(n), "title": "", "text": " ".join(chance.choices(words, k=20))} for n in range(200)]
    write_records(tmp_path / "corpus.jsonl", records)
    write_records(tmp_path / "queries.jsonl", [{"text": " ".join(chance.sample(words, 2))} for _ in range(6)])
    for number in range(2):
        write_records(tmp_path / "shards" / f"topic-{number}.jsonl", records[number::2])
    comparison = Comparison(Corpus(tmp_path), None, files=20, cells=500, visits=9, patience=0.1)
    for part in (comparison.one_peer, comparison.long_documents, comparison.network, comparison.folders):
        part()
    table = capsys.readouterr().out
    assert len(table.splitlines()) == 12
    assert "indexing 20 plain files" in table and "indexing 20 mixed files" in table and "2 peers" in table
