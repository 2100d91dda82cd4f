"""One contract for both back ends: after any history, a shelf answers as a fresh SQLite index of its documents does."""

import random
from itertools import count

import numpy as np
import pytest

from geometry import bm25
from peer.library import Library, done
from peer.text.query import parse, terms_of
from protocol.content import Content, Page
from protocol.search import Describe, Statistics
from storage.index.columns import numbers
from storage.index.shelf import PRIVATE, SHARED
from tests.harness.opensearch import LANGUAGES, Stock

COMMON = (
    "the of heat heated heating flow flows layer boundary wing C++ kim@example.org ab-ab 東京タワー 𠮷野家 ﷺ Müller"
)
WORDS = [*COMMON.split(), *(f"inter{number}x" for number in range(400))]
AUTHORS = ["", "Lee, J.", "Ann Müller", "a*b?c\\d", "Lee " * 3000]
QUERIES = [
    *(
        "heat",
        "the",
        "heat flow wing",
        "inter7x inter90x heat",
        "nowhere",
        "C++",
        "kim@example.org",
        "東京",
        "𠮷野",
        "ﷺ",
    ),
    *('"boundary layer"', '"the heat" wing', '"layer boundary" OR "heat flows"', 'flow -"heated flow"', '"東京タワー"'),
    *('"wing C++ heat" flow', '"c++"', '"wing report"', "+wing heat", "heat -flow", "report", "report3 heat"),
    *("he*", "hea*", "heat*", "inter*", "inter1* wing", "ab*", "+bound* heat", "heat -inter2*", "zz*", "東京*"),
    *("heat type:pdf", "heat -type:pdf", "flow name:report1", "flow -name:report1", "wing in:old", "wing -in:old"),
    *(
        "heat author:lee",
        "heat author:müller",
        'heat author:"?c\\d"',
        "heat -author:lee",
        "heat peer:kim",
        "heat peer:x",
    ),
    *(
        "heat after:1980",
        'heat -author:"l e , j . z"',
        'heat author:"l e e . j z"',
        "heat name:" + "r" * 300,
        "heat before:1980",
        "type:pdf",
        "author:ann after:1975",
        " ".join(WORDS),
    ),
]


def made_up(generator, files):
    """Short texts over few words, so that ties and identical copies are common. A few are long."""

    def words(number):
        return " ".join(generator.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=number))

    def content(key):
        pages = [Page(words(generator.choice([0, 1, 1, 2, 2, 5, 20, 60, 900]))) for _ in range(generator.randint(0, 2))]
        kind = "record" if key else generator.choice(["pdf", "txt"])
        date = generator.choice([0, -(10**8), 2 * 10**8, 5 * 10**8, 9 * 10**8])
        return Content(pages, kind, key, words(generator.choice([0, 0, 2])), generator.choice(AUTHORS), date)

    return {
        number: (f"{generator.choice(['old', 'new'])}/report{number}.txt", [content("")])
        if number % 20
        else ("export.jsonl", [content(f"r{key}") for key in range(generator.randint(5, 30))])
        for number in files
    }


@pytest.fixture(params=["sqlite", "opensearch"])
def stocked(request, tmp_path, monkeypatch):
    """Each call opens the same index again."""
    monkeypatch.setattr("storage.opensearch.streams.LONG", 50)
    if request.param == "sqlite":
        return lambda: Stock(tmp_path / "stock")
    cluster = request.getfixturevalue("cluster")
    return lambda: Stock(tmp_path / "stock", cluster.url, cluster.prefix, shards=3)


@pytest.fixture
def agrees(tmp_path):
    folders = (tmp_path / f"fresh{number}" for number in count())

    async def check(stock, files, queries=QUERIES, shelf=None, depths=(3, 40), **options):
        shelf = shelf or stock.shelf
        async with Stock(next(folders)) as fresh:
            await fresh.put(files)
            summary, wanted = shelf.summary(), fresh.shelf.summary()
            assert (shelf.documents, summary.documents, summary.length) == (*[wanted.documents] * 2, wanted.length)
            assert np.array_equal(summary.terms, wanted.terms)
            assert np.array_equal(summary.frequencies, wanted.frequencies)
            assert (bm25.ceilings(summary.costs, 30.0) >= bm25.ceilings(wanted.costs, 30.0)).all()
            assert shelf.words_starting("inter1", 500) == fresh.shelf.words_starting("inter1", 500)
            assert shelf.words_among(WORDS) == fresh.shelf.words_among(WORDS)
            hits = 0
            for text in queries:
                query = parse(text, LANGUAGES)
                assert shelf.statistics(query) == fresh.shelf.statistics(query)
                for depth in depths:
                    found = await stock.search(text, depth, shelf=shelf, **options)
                    assert _facts(found) == _facts(await fresh.search(text, depth, **options)), (text, depth)
                    hits += len(found)
            assert hits

    return check


def _facts(candidates):
    """Which of several copies lends its date or type is not promised."""
    return [(each.digest, each.score.hex(), each.vector, len(each.ids) > 1 or each) for each in candidates]


async def test_through_additions_edits_deletions_and_a_restart(stocked, agrees):
    generator, files = random.Random(1), {}
    async with stocked() as stock:
        for batch in (range(150), range(150, 300)):
            files |= (new := made_up(generator, batch))
            await stock.put(new)
        await stock.put(made_up(generator, range(900, 930)), PRIVATE)
        await stock.settled()
        await agrees(stock, files)

        version = stock.shelf.version
        files |= (edited := made_up(generator, range(0, 300, 4)))
        await stock.put(edited)
        await stock.remove(*range(1, 300, 8))
        await stock.unshare(*range(2, 300, 8))
        files = {number: file for number, file in files.items() if number % 8 not in (1, 2)}
        assert stock.shelf.version == version + 3
        await agrees(stock, files, QUERIES[::4])  # At once, while a cluster is still catching up.
        await stock.settled()
        assert stock.shelf.version == version + 3
    async with stocked() as stock:
        await stock.settled()
        await agrees(stock, files)


async def test_date_order(stocked, agrees):
    files = made_up(random.Random(2), range(200))
    for number, (_, contents) in files.items():
        for content in contents:  # A copy has the date of its original, or it would be open which of them leads.
            content.title += f" n{number}{content.key}"
    async with stocked() as stock:
        await stock.put(files)
        await stock.settled()
        await agrees(stock, files, QUERIES[::2], newest_first=True)


@pytest.mark.parametrize("average", [2, 5000])
async def test_under_a_network_s_statistics_and_floor(stocked, agrees, average, monkeypatch):
    monkeypatch.setattr("storage.opensearch.searching._FIRST_HOLDERS", 1)

    def statistics(query):
        return Statistics(10**6, average * 10**6, [1 + term % 50_000 for term, _ in query.terms])

    files = made_up(random.Random(3), range(200))
    async with stocked() as stock:
        await stock.put(files)
        await stock.settled()
        await agrees(stock, files, QUERIES[::3], statistics=statistics)
        floor = (await stock.search("heat flow wing", 7, statistics=statistics))[-1].score
        assert len(await stock.search("heat flow wing", 100, statistics=statistics, floor=floor)) >= 7
        await agrees(stock, files, QUERIES[:5], statistics=statistics, floor=floor)


async def test_ties_break_on_content_and_copies_take_one_place(stocked):
    ties = [Content([Page(f"heat n{number}")], "record", f"t{number}") for number in range(700)]
    copies = [Content([Page("heat heat")], "record", f"c{number}") for number in range(15)]
    more = [Content([Page("heat heat heat")], "record", f"m{number}") for number in range(90)]
    async with stocked() as stock:
        await stock.put({1: ("export.jsonl", ties + copies + more)})
        await stock.settled()
        first, second, *tied = await stock.search("heat", 5)
        digests = numbers(stock.index.database.reader, "digest", "FROM documents WHERE key LIKE 't%'")
    assert (len(first.ids), len(second.ids)) == (20, 15)
    assert [each.digest for each in tied] == sorted(digests)[:3]


@pytest.mark.parametrize("kept", [range(10), range(90)])
async def test_a_part_of_a_shelf_knows_nothing_of_the_rest(stocked, agrees, kept):
    files = made_up(random.Random(4), range(100))
    async with stocked() as stock:
        await stock.put(files)
        await stock.settled()
        rows = numbers(stock.index.database.reader, "row", "FROM documents WHERE file < ?", [kept.stop])
        await agrees(stock, {number: files[number] for number in kept}, QUERIES[::6], stock.shelf.keeping(rows))


async def test_snippets_come_from_the_best_passage(stocked):
    filler = "Nothing to see on this page. " * 40
    pages = [Page(text + filler, str(page)) for page, text in enumerate(["A layer. ", "", "Boundary layers heat. "])]
    async with stocked() as stock:
        await stock.put({1: ("book.pdf", [Content(pages, "pdf")]), 2: ("note.txt", [Content([Page("Hot.")], "txt")])})
        await stock.settled()
        library = Library(stock.index, None, "1", "kim", (SHARED,))
        assert stock.shelf.spellings(terms_of("layer", LANGUAGES)[0]) in (["layer", "layers"], ["layers", "layer"])
        for text, marked in {"heating": "heat", '"boundary layers"': "Boundary layers", "bound*": "Boundary"}.items():
            (hit,) = await stock.search(text)
            (found,) = await done(library.describe(Describe(hit.ids, parse(text, LANGUAGES))))
            assert found.snippet.page == "2"
            assert [found.snippet.text[start:end] for start, end in found.snippet.highlights] == [marked]


async def test_an_emptied_shelf(stocked):
    async with stocked() as stock:
        assert await stock.search("heat") == []
        await stock.put({1: ("", [Content([], "record", "empty")]), 2: ("a.txt", [Content([Page("heat")], "txt")])})
        await stock.settled()
        await stock.remove(1, 2)
        await stock.settled()
        assert (stock.shelf.documents, len(stock.shelf.summary().terms), await stock.search("heat")) == (0, 0, [])
