"""The stages, on candidates from a real index."""

import re
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.behaviour.history import History, Need, Read
from peer.behaviour.ranking import by_worth
from peer.map.weights import TermWeights
from peer.sources.combining import fuse
from peer.sources.content import Content as ContentSource
from peer.sources.expansion import suggest_words
from peer.sources.situation import Situation
from peer.sources.stages import MODES, content_stages
from peer.text.analyser import content_words
from peer.text.query import parse
from peer.text.vectors import vector_of
from protocol.content import Content, Page
from protocol.errors import BadInput
from protocol.search import Candidate, Statistics
from spina.evaluation.collection import indexed
from storage.visits import Report, Visit

CARS = [f"jaguar engine saloon gearbox dealer motor{n}" for n in range(6)]
CATS = [f"jaguar jungle predator rainforest prey beast{n}" for n in range(6)]
PLAIN = Situation(parse("jaguar", ("en",)), Statistics(1000, 9000, [500]))


def hits_of(texts, step=0.05):
    return [Candidate(n, 10 - step * n, [f"a-{n}"], vector=vector_of(text)) for n, text in enumerate(texts)]


def rank(hits, situation=PLAIN, mode="default"):
    for stage in content_stages(mode, situation):
        hits = stage(hits)
    return hits


def order(*arguments):
    return [hit.digest for hit in rank(*arguments)]


def mixed():
    """Cars at the even places, and cats at the odd."""
    return hits_of([text for pair in zip(CARS, CATS, strict=True) for text in pair])


def having_read(text, dwell_s, query="jaguar", task=""):
    visit = Visit(id="b-1", time=0, dwell_s=dwell_s, vector=vector_of(text), snippet=text)
    terms = [term for term, _ in parse(query, ("en",)).terms]
    history = History([Report("r", 0, query, task, terms, visits=[visit])])
    return replace(PLAIN, reads=history.read_for(Need(PLAIN.query, task)))


def test_a_hit_like_the_best_ones_passes_a_stray_and_says_why():
    texts = [*CARS[:4], *(f"jaguar stray{n} odd{n} lone{n}" for n in range(12)), CARS[4]]
    ranked = rank(hits_of(texts, 0.2))
    assert [hit.digest for hit in ranked[:5]] == [0, 1, 2, 3, 16]
    assert [(reason.source, reason.effect > 0) for reason in ranked[4].why] == [("content", True)]
    assert not ranked[-1].why


@pytest.mark.parametrize("mode", ["default", "joint", "pp"])
def test_more_like_this_brings_its_kind_first(mode):
    hits = mixed()
    assert {digest % 2 for digest in order(hits, replace(PLAIN, liked=[hits[7]]), mode)[:6]} == {1}


def test_not_this_lowers_its_kind_and_no_reading_brings_it_back():
    hits = mixed()
    ranked = rank(hits, replace(PLAIN, disliked=[hits[0]]))
    assert ranked[0].digest % 2 == 1
    ranked[-1].lift += 3
    assert by_worth(ranked)[-1].digest == 0


@pytest.mark.parametrize("mode", ["default", "joint"])
def test_a_close_reading_lifts_unseen_documents_like_it(mode):
    ranked = rank(mixed(), having_read("jungle predator rainforest diary", 200), mode)
    assert order(mixed())[0] == 0
    assert [hit.digest for hit in ranked[:3]] == [1, 3, 5]
    assert "task" in [reason.source for reason in ranked[0].why]


def test_a_named_task_carries_reading_over_to_another_query():
    assert order(mixed(), having_read("jungle predator rainforest diary", 200, "ocelot", "zoo"))[0] == 1


@pytest.mark.parametrize(("dwell_s", "query"), [(2, "jaguar"), (200, "tax return")])
def test_a_glance_or_another_task_changes_nothing(dwell_s, query):
    assert order(mixed(), having_read("jungle predator rainforest", dwell_s, query)) == order(mixed())


def test_what_was_read_is_no_evidence_for_itself():
    texts = [f"jaguar alone{n} apart{n}" for n in range(12)]
    assert order(hits_of(texts), having_read(texts[9], 200)) == order(hits_of(texts))


def test_the_joint_subspace_takes_in_ones_own_reading():
    texts = [f"jaguar alone{n} apart{n}" for n in range(12)]
    reads = [Read(Visit(id="a-9", time=0), 1.0, 1.0), Read(Visit(id="a-0", time=0), 0.1, 1.0)]
    ranked = order(hits_of(texts), replace(PLAIN, reads=reads), "joint")
    assert (ranked[0], ranked[-1]) == (9, 0)


@pytest.mark.parametrize("alike", [{"folder": 7}, {"type": "pdf"}, {"date": int(time.time())}])
def test_context_settles_a_near_tie(alike):
    usual = {"folder": 1, "type": "txt", "date": 10**9}
    hits = [Candidate(n, 10 - n / 100, [f"a-{n}"], **usual | (alike if n == 3 else {})) for n in range(5)]
    liked = Candidate(9, 0, ["a-9"], **usual | alike)
    assert order(hits, replace(PLAIN, liked=[liked])) == [3, 0, 1, 2, 4]


def test_refitted_term_weights_decide_what_is_alike():
    def first(word):
        weights = TermWeights(np.array([term for _, term in content_words(word)]), np.array([5.0]))
        liked = [Candidate(9, 0, ["a-9"], vector=vector_of("engine jungle"))]
        return order(mixed(), replace(PLAIN, liked=liked, term_weights=weights))[0] % 2

    assert (first("engine"), first("jungle")) == (0, 1)


@pytest.mark.parametrize(
    ("query", "held", "crowd"),
    [
        ("C++ tutorial", "notes on C++ and much else besides", "tutorial tutorial on C pointers and C structs"),
        ("kim@example.org", "write to kim@example.org " + "or call again " * 12, "kim example org kim example org"),
    ],
)
async def test_a_crowd_does_not_bury_the_exact_match(query, held, crowd):
    texts = [held, *(f"{crowd} v{n}" for n in range(12)), *(f"nothing more of it {n}" for n in range(200))]
    async with indexed([Content([Page(text)], "record", str(n)) for n, text in enumerate(texts)], ("en",)) as index:
        parsed = parse(query, ("en",))
        situation = Situation(parsed, index.shelf.statistics(parsed))
        hits = index.search(parsed)
        assert index.names[hits[0].ids[0]] == "0"
        assert hits[0].type == "record" and hits[0].folder
        # Even the user's own reading of the crowd leaves it first.
        reads = [Read(Visit(id="b-1", time=0, vector=vector_of(crowd)), 1.0, 1.0)]
        assert rank(list(hits), replace(situation, reads=reads))[0] is hits[0]


@pytest.mark.parametrize(("holders", "leaders"), [(2, {0, 1}), (500, {2, 3})])
def test_the_few_holders_of_a_rare_word_keep_even_a_narrow_lead(holders, leaders):
    hits = hits_of(["jaguar alone", "jaguar apart", *CARS, *(f"jaguar stray{n}" for n in range(9))])
    assert set(order(hits, replace(PLAIN, statistics=Statistics(1000, 9000, [holders])))[:2]) == leaders


def embedding(*values):
    return np.array(values, np.int8).tobytes()


def test_a_hit_without_an_embedding_keeps_its_place():
    near, far, opposite = embedding(100, 10), embedding(10, 100), embedding(-100, 0)
    embeddings = [opposite, far, b"", b"too long", near]
    hits = [Candidate(n, 10 - n / 100, [f"a-{n}"], embedding=each) for n, each in enumerate(embeddings)]
    assert order(hits, replace(PLAIN, meaning=embedding(100, 0)), "semantic") == [4, 1, 2, 3, 0]


def test_semantic_without_meaning_says_how_to_turn_it_on():
    with pytest.raises(BadInput, match="--meaning"):
        content_stages("semantic", PLAIN)


def test_text_and_date_orders_are_left_alone():
    situation = replace(PLAIN, liked=mixed()[:1])
    assert not content_stages("text", situation)
    assert not content_stages("default", replace(situation, query=parse("jaguar", ("en",), newest_first=True)))


foreign = st.tuples(
    st.floats(0, 1e15),
    st.binary(max_size=30) | st.sampled_from([vector_of(text) for text in CARS + CATS]),
    st.binary(max_size=3),
    st.integers(-(2**40), 2**40),
)


@pytest.mark.filterwarnings("error")
@given(st.lists(foreign, max_size=14), st.sampled_from(MODES), st.integers(0, 3))
def test_whatever_other_nodes_send_the_same_hits_come_out_in_order(fields, mode, holders):
    hits = [
        Candidate(n, score, [f"a-{n}"], date, vector, embedded, type="txt")
        for n, (score, vector, embedded, date) in enumerate(sorted(fields, reverse=True))
    ]
    marked = hits[-1:] if holders == 3 else []
    situation = replace(having_read(CATS[0], 200), statistics=Statistics(99, 999, [holders]), meaning=embedding(1, 2))
    ranked = rank(list(hits), replace(situation, liked=marked, disliked=hits[:1] * len(marked)), mode)
    scores = [hit.score for hit in ranked]
    assert sorted(hit.digest for hit in ranked) == list(range(len(hits)))
    assert scores == sorted(scores, reverse=True) and all(0 <= score < np.inf for score in scores)


def test_gains_are_bounded_and_hits_past_the_hundredth_stay():
    hits = hits_of((CARS + CATS) * 10)
    before = [hit.score for hit in hits]
    ranked = fuse([ContentSource(TermWeights())])(list(hits))
    assert ranked[100:] == hits[100:]
    assert all(0 <= hit.score - score <= 2 * before[0] for hit, score in zip(hits, before, strict=True))


def test_suggested_words_come_from_reading_and_lead_to_unseen_hits():
    situation = having_read("jaguar zanzibar zanzibar zanzibar Predators of the rainforest", 200)
    assert set(suggest_words(situation, mixed(), {"a-0": CARS[0]})) == {"predators", "rainforest"}
    assert suggest_words(PLAIN, mixed(), {"a-0": CARS[0]}) == []
    assert suggest_words(situation, [], {}) == []


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[3] / "docs" / "sources.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert names["ranked"][0].ids == ["soho"]
