from statistics import mean

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.files import pdf
from peer.text.analyser import content_words
from peer.text.lexicon import Lexicon
from peer.text.query import parse
from peer.text.snippets import Highlighter
from peer.text.streams import Streamer
from peer.text.words import tokens_of, words_of
from protocol.errors import BadInput
from spina.evaluation.collection import Collection, as_words, indexed
from spina.results import print_results
from tests.harness import write_files

HASH = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
FILES = {
    "agenda.txt": "The agenda items: we don't leave x+(x+25) unclosed, see https://example.org/a for the rest.",
    "de.txt": "Herr Müller hat in der Straße von den Verträgen gesprochen, die wir noch nicht haben.",
    "it.txt": "Abbiamo firmato i contratti dell'università che sono stati preparati per gli studenti.",
    "cpp.txt": "We write C++ every day, among many other things that take up the rest of a long working week.",
    "sharp.txt": "C# and more C#, C# all the time.",
    "vitamin.txt": "Vitamin C, vitamin C and vitamin C.",
    "tokyo.txt": "東京都の報告書",
    "hidden.txt": "東京の秘密の会議",
    "kyoto.txt": "京都の東",
    "whole.txt": "Write to kim@example.org about ABC/12345 when there is time for that sort of thing next year.",
    "parts.txt": "kim kim example example org org, ABC ABC or 12345 12345",
    "menu.txt": "The café by the Cœur is where they ﬁnish their work in the evening.",
    "hash.txt": f"The sum is {HASH}.",
    "emoji.txt": "🙂👩‍🔬 Это наш тайник, и он здесь.\x1b[31m",
    "play.txt": "To be, or not to be: that is the question.",
    "jumbled.txt": "Not to be or to be, that is not it.",
    "reports/2031/optimisation.md": "# Tuning\nThe optimization of the engines is what this is about.",
}


@pytest.fixture(scope="module")
def peers(module_lab):
    hub = module_lab.ultrapeer("hub", "--languages", "en,de,it,ru,ja")
    pages = [f"Ordinary page {number} about ferns and other plants. " * 20 for number in range(1, 101)]
    pages[86] += "The pangolin is here."
    pdf(write_files(module_lab.folder / "owner-shared", {}) / "long.pdf", pages, per_page=1)
    owner, asker = module_lab.peer("owner", join=hub, shared=FILES), module_lab.peer("asker", join=hub)
    module_lab.ready()
    return owner, asker


@pytest.mark.parametrize(
    ("query", "first"),
    [
        *[(query, "agenda") for query in ("agenda items:", "don't", '"unclosed', "x+(x+25)", "https://example.org/a")],
        *[(query, "de") for query in ("Verträge", "Mueller", "muller", "strasse")],
        *[(query, "it") for query in ("contratto", "università", "universita")],
        *[(query, "menu") for query in ("cafe", "coeur", "finish")],
        *[(query, "whole") for query in ("kim@example.org", "ABC/12345", "abc/123*")],
        *[("C++", "cpp"), ("C#", "sharp"), ("vitamin C", "vitamin"), ("kim", "parts"), ("12345", "parts")],
        *[(HASH, "hash"), ("報告", "tokyo"), ("書", "tokyo"), ("тайника", "emoji")],
    ],
)
def test_the_right_file_comes_first(peers, query, first):
    for rank in ("text", "default"):
        assert peers[1].names(query, rank=rank)[0] == f"{first}.txt"


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("東京", "hidden tokyo"),
        ("東京 -秘密", "tokyo"),
        ('"to be or not to be"', "play"),
        ("“that is” -question", "jumbled"),
        ('"vitamin c" OR "the sum"', "hash vitamin"),
        ("kim +year", "whole"),
        ("+question OR +vitamin", "play vitamin"),
        ("C -C++ -C#", "vitamin"),
        ("optimiz*", "reports/2031/optimisation"),
        ("engine in:reports type:markdown name:optimis peer:Owner after:2020-02", "reports/2031/optimisation"),
        ("ferns engines type:pdf OR type:md", "long reports/2031/optimisation"),
        ("ferns engines -type:pdf", "reports/2031/optimisation"),
        ("ferns before:2020", ""),
        ("ferns peer:asker", ""),
        ("ferns author:nobody", ""),
    ],
)
def test_operators_hold_across_the_network(peers, query, names):
    assert sorted(name.rpartition(".")[0] for name in peers[1].names(query)) == names.split()


@pytest.mark.parametrize("query", ["*", "#", "-draft", "", "   ", '""', "-type:pdf"])
def test_a_query_for_nothing_gets_a_hint(peers, query):
    reply = peers[0].search(query)
    assert reply["hint"] and not reply["hits"]


def test_a_restriction_never_changes_a_score(peers):
    plain, restricted = (peers[1].search(query, rank="text")["hits"] for query in ("kim", "+kim -year type:txt"))
    assert [(hit["id"], hit["score"]) for hit in restricted] == [(plain[0]["id"], plain[0]["score"])]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("тайник", ["тайник"]),
        ("coeur finish", ["Cœur", "ﬁnish"]),
        ("報告書", ["報告書"]),
        ('"or not to"', ["or not to"]),
    ],
)
def test_exactly_the_match_is_highlighted_as_it_was_written(peers, query, marked):
    hit = peers[1].search(query)["hits"][0]
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == marked


def test_the_terminal_marks_the_word_and_takes_no_orders_from_a_document(peers, capsys):
    with click.Context(click.Command("search"), color=True):
        print_results(peers[1].search("тайник"), 0, why=True)
    printed = capsys.readouterr().out
    assert click.style("тайник", bold=True, fg="yellow") in printed and "\x1b[31m" not in printed


def test_a_hit_names_the_page_of_its_match(peers):
    for query in ("pangolin ferns", '"pangolin is here"', "pango*"):
        (hit,) = peers[1].search(query)["hits"]
        assert hit["page"] == "87" and "pangolin" in hit["snippet"]


@pytest.mark.parametrize("more", [{"rank": "text"}, {"rank": "default"}, {"sort": "date"}])
def test_pages_fit_together(peers, more):
    query = "time rest c question sum ferns café"
    pages = [peers[1].search(query, limit=4, offset=offset, **more) for offset in (0, 4, 8, 12)]
    assert [hit for page in pages for hit in page["hits"]] == peers[1].search(query, limit=50, **more)["hits"]
    assert [page["more"] for page in pages] == [True, True, False, False]


def test_spelling_help_comes_from_ones_own_documents(peers):
    owner, asker = peers
    assert owner.search("vitamn agneda kim")["did_you_mean"] == "vitamin agenda kim"
    assert owner.search("optimysatio")["did_you_mean"] == "optimisation"
    assert not asker.search("vitamn")["did_you_mean"] and not owner.search("vitamin")["did_you_mean"]
    assert owner.api.get("/api/complete", q="the pang")["completions"] == ["the pangolin"]


@pytest.mark.parametrize("wrong", [{"limit": 0}, {"limit": "x"}, {"rank": "best"}, {"offset": 999}, {"diverse": "?"}])
def test_a_bad_parameter_is_named(peers, wrong):
    with pytest.raises(BadInput):
        peers[0].search("kim", **wrong)


def test_an_overlong_query_is_refused(peers):
    with pytest.raises(BadInput, match="longer than"):
        peers[0].search("word " * 2001)


texts = st.text("abCé̈ßﬁ東京тー1 .-/@+#_'\n🙂", max_size=40) | st.text(max_size=30)


@given(texts)
def test_the_index_sees_the_same_words_as_a_query(text):
    words = Streamer([text], ["en"], Lexicon()).stream(None)
    expected = [word.text for token in tokens_of(text) for word in words_of(token)]
    assert [words.words[number] for number in words.occurrences] == expected


@settings(max_examples=500)
@given(texts, st.data())
def test_knowing_the_spellings_changes_no_highlight(text, data):
    held = list(content_words(text))
    query = parse(" ".join(data.draw(st.lists(st.sampled_from([word for word, _ in held] or ["a"])))), ("en",))
    query.terms = [(term, boost) for term, boost in query.terms if term in dict(held).values()]
    spellings = [[word for word, term in held if term == wanted] for wanted, _ in query.terms]
    assert Highlighter(query, spellings).spans(text, "en") == Highlighter(query).spans(text, "en")


async def test_three_languages_rank_well_alone_and_in_one_network(shared_data):
    import ir_measures
    from msgspec.structs import replace

    floors = {"de": 0.926, "ru": 0.943, "zh": 0.951}
    collections = {language: Collection.read(shared_data / f"collections/xquad-{language}") for language in floors}
    records = {
        language: [replace(record, key=f"{language}/{record.key}") for record in collection.records]
        for language, collection in collections.items()
    }
    for languages in (("de",), ("ru",), ("zh",), ("de", "ru", "zh")):
        async with indexed([record for language in languages for record in records[language]], languages) as index:
            for language in languages:
                collection = collections[language]
                run = {
                    key: {index.names[hit.ids[0]]: hit.score for hit in index.search(as_words(text, languages), 10)}
                    for key, text in collection.queries.items()
                }
                judged = {key: {f"{language}/{d}": 1 for d in docs} for key, docs in collection.judgments.items()}
                score = mean(each.value for each in ir_measures.iter_calc([ir_measures.nDCG @ 10], judged, run))
                print(languages, language, round(score, 3))
                assert score >= floors[language]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("rivers NOT sediment", "rivers -sediment"),
        ('heat AND "flux rate" AND NOT type:pdf cold', '+heat +"flux rate" -type:pdf cold'),
        ('"this AND that" cold', '"this and that" cold'),
        ("RIVERS AND NOT LAKES", "rivers and not lakes"),
        ("DNA NOT sequencing", "dna -sequencing"),
    ],
)
def test_and_and_not(typed, meant):
    assert parse(typed, ("en",)) == parse(meant, ("en",))


def test_the_word_after_diverse_is_the_query_if_there_is_no_other(peers):
    for arguments in (["--diverse", "pangolin"], ["pangolin", "--diverse"], ["--diverse", "mmr", "pangolin"]):
        assert "long.pdf" in peers[1].run("search", *arguments).stdout
