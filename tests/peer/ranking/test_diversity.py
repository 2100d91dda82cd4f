"""The diversity stage, the stalls and the folding of drafts, from texts."""

import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geometry.vectors import ENTRY
from peer.ranking.diversity import METHODS, diversify
from peer.ranking.drafts import fold_drafts
from peer.ranking.labels import labels_of
from peer.ranking.stalls import stalls
from peer.text.vectors import vector_of
from protocol.errors import BadInput
from protocol.search import Candidate

MEANINGS = {
    "Sports Cars": (12, "engine dealer sedan luxury wheels price coupe petrol"),
    "Big Cats": (5, "jungle predator prey spotted habitat amazon hunts fur"),
    "Guitar": (3, "fender pickup strings tremolo neck amplifier fret tone"),
}
TITLES = [title for title, (count, _) in MEANINGS.items() for _ in range(count)]
TEXTS = [
    f"Jaguar: {title}\n{', '.join(random.Random(place).sample(MEANINGS[title][1].split(), 4))}"
    for place, title in enumerate(TITLES)
]

entries = st.dictionaries(st.integers(0, 40), st.integers(0, 255), max_size=30)
vectors = st.one_of(entries.map(lambda counts: np.array(list(counts.items()), ENTRY).tobytes()), st.binary(max_size=30))
lists = st.lists(vectors, min_size=1, max_size=6).flatmap(lambda some: st.lists(st.sampled_from(some), max_size=25))


def holding(vectors):
    return [Candidate(place, 1.0, [f"a-{place}"], vector=vector) for place, vector in enumerate(vectors)]


def about(texts):
    return holding(map(vector_of, texts))


def places(candidates):
    return [candidate.digest for candidate in candidates]


def test_the_default_shows_each_meaning_before_it_repeats_one():
    order = places(diversify()(about(TEXTS)))
    assert order[0] == 0
    assert [TITLES[place] for place in order[:3]] == list(MEANINGS)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_lifts_other_meanings_and_says_why(method):
    hits = diversify(method)(about(TEXTS))
    assert {TITLES[place] for place in places(hits)[:6]} == set(MEANINGS)
    for now, hit in enumerate(hits):
        assert [reason.effect for reason in hit.why] == [hit.digest - now] * (hit.digest != now)


def test_something_new_moves_past_what_was_read():
    read = [vector_of(TEXTS[0]), vector_of("A spotted predator of the jungle: big cats and their prey")]
    hits = diversify(read=read)(about(TEXTS))
    assert TITLES[hits[0].digest] == "Guitar"
    assert (hits[-1].digest, hits[-1].why[0].text) == (0, "You have already seen this")


def test_an_unknown_method_names_the_choices():
    with pytest.raises(BadInput, match="density, remote"):
        diversify("best")


@pytest.mark.parametrize("method", METHODS)
def test_identical_or_missing_vectors_keep_their_order(method):
    for vector in (b"", vector_of("one and the same text")):
        assert places(diversify(method)(holding([vector] * 30))) == list(range(30))


def test_candidates_past_the_reranked_depth_stay():
    assert places(diversify()(about(TEXTS * 6)))[100:] == list(range(100, 120))


@pytest.mark.filterwarnings("error")
@settings(max_examples=60)
@given(lists, st.lists(vectors, max_size=3))
def test_no_candidate_is_lost_or_repeated(vectors, read):
    everyone = list(range(len(vectors)))
    for method in METHODS:
        assert sorted(places(diversify(method, read + vectors[: len(read)])(holding(vectors)))) == everyone
    hits, drafts = fold_drafts(holding(vectors))
    assert sorted(places(hits) + [place for folded in drafts.values() for place in places(folded)]) == everyone
    court = stalls(holding(vectors), ["Other"] * len(vectors), "")
    assert sorted(member for stall in court for member in stall.members) == everyone
    assert len({stall.label for stall in court}) == len(court)
    assert all(stall.exemplar in stall.members for stall in court)


def test_a_stall_for_each_meaning_named_as_people_write_it():
    texts = [*TEXTS, "Jaguar\nA supercomputer at Oak Ridge"]
    court = stalls(about(texts), texts, "jaguars")
    assert [stall.label.split(",")[0] for stall in court] == [*MEANINGS, "Other"]
    assert [stall.members for stall in court] == [list(range(12)), list(range(12, 17)), [17, 18, 19], [20]]
    assert [stall.other for stall in court] == [False, False, False, True]


def test_chinese_labels_are_whole_words():
    texts = [
        "苹果的智能手机发布",
        "新款苹果，智能手机的价格",
        "智能手机评测：苹果",
        "苹果的营养价值很高",
        "吃苹果，营养价值与热量",
        "水果营养价值表：苹果",
    ]
    assert [stall.label for stall in stalls(about(texts), texts, "苹果")] == ["智能手机", "营养价值"]


def test_drafts_fold_under_the_best_ranked():
    rng = random.Random(0)
    vocabulary, zipf = [f"word{rank}" for rank in range(500)], [1 / rank for rank in range(1, 501)]
    report, same_subject = (rng.choices(vocabulary, zipf, k=600) for _ in range(2))
    texts = [report, same_subject, [*report, "with", "thanks", "to", "Kim"], report[20:]]
    hits, drafts = fold_drafts(about(map(" ".join, texts)))
    assert places(hits) == [0, 1]
    assert {digest: places(folded) for digest, folded in drafts.items()} == {0: [2, 3]}


def test_short_records_are_never_folded():
    title = "Annual report of the regional water authority, finance and planning committee, volume"
    assert fold_drafts(about([f"{title} 1", f"{title} 2", "", ""]))[1] == {}


def test_two_fillings_of_one_short_form_stay_apart():
    form = " ".join(f"field{number}" for number in range(24))
    assert fold_drafts(about([f"{form} Maryland Charles town", f"{form} Missouri Macon city"]))[1] == {}


def test_news_stories_on_one_subject_stay_apart_and_their_edits_fold(shared_data):
    lines = (shared_data / "collections/time/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    stories = [text for line in lines if "VIET" in (text := json.loads(line)["text"])][:40]
    edits = [story[len(story) // 30 :] for story in stories]
    hits, drafts = fold_drafts(about(stories + edits))
    assert places(hits) == list(range(40))
    assert all(places(folded) == [digest + 40] for digest, folded in drafts.items())


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (["Es wurde auch für die Brücke gestimmt", "Das wurde auch für die Brücke bezahlt"], "Brücke"),
        (["The war is over", "A war and its cost"], "war"),
    ],
)
def test_a_label_leaves_out_the_function_words_of_its_own_language(texts, label):
    assert labels_of([[0, 1]], texts, "", "en") == [label]
