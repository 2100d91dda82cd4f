"""What the shipper does when the cluster, or the peer, fails at the worst moment."""

import asyncio
import shutil
import threading
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest

from protocol.content import Content, Page
from protocol.errors import Unreachable
from storage.home import Home
from storage.index.index import Index
from storage.opensearch.setting import FILE
from tests.harness import files_holding, wait_for, write_files
from tests.harness.opensearch import Stock, until


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch):
    monkeypatch.setattr("storage.opensearch.shipper.CHECK_SECONDS", 0.3)


@pytest.fixture
def stocked(tmp_path, gate, cluster):
    return lambda url=gate.url: Stock(tmp_path / "stock", url, cluster.prefix)


def notes(numbers, text="heat"):
    return {n: (f"{n}.txt", [Content([Page(f"{text} {'flow ' * (n % 50)}n{n}")], "txt")]) for n in numbers}


async def test_unsharing_needs_no_cluster_and_is_caught_up_with(stocked, gate, cluster):
    async with stocked() as stock:
        await stock.put(notes(range(5)) | notes([9], "marmot"))
        await stock.settled()
        terms = len(stock.shelf.summary().terms)
        gate.answer = lambda *_: None
        await stock.unshare(9)
        assert (stock.shelf.documents, stock.shelf.words_starting("mar", 5)) == (5, {})
        assert len(stock.shelf.summary().terms) < terms
        with pytest.raises(Unreachable):
            await stock.search("heat")
        await until(lambda: "cannot be reached" in stock.shipper.problem)
        await stock.put(notes([6]))
        await stock.remove(9)
        await stock.index.tidy(asyncio.to_thread, purge=True)
        assert not files_holding(stock.home.path, "marmot") and cluster.count("marmot") == 1
    gate.answer = cluster.forward
    async with stocked() as stock:
        await stock.settled()
        assert (cluster.count("marmot"), cluster.count(), len(await stock.search("heat"))) == (0, 6, 6)


async def test_a_cluster_that_refuses_writes_is_still_searched_rightly(stocked, gate, cluster):
    async with stocked() as stock:
        await stock.put(notes(range(60)))
        await stock.settled()
        gate.answer = lambda method, path, body: (403, {}) if "_bulk" in path else cluster.forward(method, path, body)
        await stock.unshare(*range(57))
        await stock.put(notes([70]))
        await until(lambda: "forbids" in stock.shipper.problem)
        assert (cluster.count(), len(await stock.search("heat", 4))) == (60, 4)


@pytest.mark.parametrize("restart", [False, True])
async def test_a_write_whose_answer_was_lost(stocked, gate, cluster, restart):
    def unanswered(method, path, body):
        answer = cluster.forward(method, path, body)
        return None if b'"index"' in body and "_bulk" in path else answer

    gate.answer = unanswered
    stock = await stocked().__aenter__()
    await stock.put(notes(range(5)) | notes([9], "marmot"))
    await until(lambda: stock.shipper.problem)
    await stock.remove(9)
    assert len(await stock.search("heat marmot")) == 5
    if restart:
        await stock.__aexit__()
        stock = await stocked().__aenter__()
    gate.answer = cluster.forward
    await stock.settled()
    assert (cluster.count(), stock.shelf.documents, len(await stock.search("heat marmot"))) == (5, 5, 5)
    await stock.__aexit__()


async def test_changes_while_a_shipment_is_under_way(stocked, gate, cluster):
    reached, go_on = threading.Event(), threading.Event()

    def held(method, path, body):
        if "_bulk" in path:
            reached.set()
            go_on.wait(30)
        return cluster.forward(method, path, body)

    gate.answer = held
    async with stocked() as stock:
        await stock.put(notes(range(5)) | notes([9], "marmot"))
        await until(reached.is_set)
        before = stock.shelf
        await stock.put(notes([0], "wing"))
        await stock.remove(9)
        await stock.index.tidy(asyncio.to_thread, purge=True)
        go_on.set()
        await stock.settled()
        assert (cluster.count(), stock.shelf.documents, before.documents) == (5, 5, 6)
        assert [len(await stock.search(word)) for word in ("heat", "wing", "marmot")] == [4, 1, 0]
        assert not stock.index.database.reader.execute("SELECT * FROM words WHERE spelling = 'marmot'").fetchall()


@pytest.mark.parametrize("path", ["", "/_doc/2?refresh=true"], ids=["the index", "one document"])
async def test_what_the_cluster_loses_is_sent_again(stocked, cluster, path):
    async with stocked() as stock:
        await stock.put(notes(range(5)))
        await stock.settled()
        before = await stock.search("heat flow")
        assert cluster.forward("DELETE", f"/{cluster.indexes()[0]}{path}")[0] == 200
        await until(lambda: not stock.shipper.ready)
        await stock.settled()
        assert await stock.search("heat flow") == before


async def test_a_home_restored_from_a_backup(stocked, tmp_path):
    async with stocked() as stock:
        await stock.put(notes(range(5)))
        await stock.settled()
    shutil.copytree(stock.home.path, tmp_path / "backup")
    async with stocked() as stock:
        await stock.put(notes(range(5), "wing"))
        await stock.settled()
    shutil.rmtree(stock.home.path)
    shutil.copytree(tmp_path / "backup", stock.home.path)
    async with stocked() as stock:
        await stock.settled()
        assert len(await stock.search("heat")) == 5


@pytest.mark.parametrize("then", ["off", "on"])
async def test_there_and_back_though_interrupted(stocked, gate, cluster, monkeypatch, then):
    async with stocked("") as stock:
        await stock.put(notes(range(40)))
        before = await stock.search('"heat flow" n1*', 50)
    async with stocked() as stock:
        await stock.settled()
        assert not stock.shelf.segments and await stock.search('"heat flow" n1*', 50) == before

    async def once(index, *arguments, take_back=Index.take_back):
        await take_back(index, *arguments)
        await index.close()
        raise InterruptedError

    gate.answer = lambda *_: None
    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr("storage.opensearch.manifest._RETURNING_BYTES", 200)
        patch.setattr(Index, "take_back", once)
        await stocked("").__aenter__()
    if then == "on":
        gate.answer = cluster.forward
    async with stocked(gate.url if then == "on" else "") as stock:
        await stock.settled()
        assert stock.shelf.documents == 40 and await stock.search('"heat flow" n1*', 50) == before


async def test_few_documents_are_fetched_to_prove_a_result(stocked, gate):
    async with stocked() as stock:
        await stock.put({n: (f"{n}.txt", [Content([Page("heat " + "x " * n)], "txt")]) for n in range(300)})
        await stock.settled()
        gate.requests.clear()
        assert len(await stock.search("heat")) == 10
        assert sum(b'"sort"' in body for *_, body in gate.requests) == 1


def test_a_library_on_a_network(lab, gate, cluster):
    """Real processes: the same hits as from SQLite, a kill, a cluster that hangs, and the way back."""
    hub = lab.ultrapeer()
    files = {f"{n}.txt": f"heat {'flow ' * n} boundary layer" for n in range(12)} | {"inner/a.txt": "heat marmot"}
    library = lab.peer("library", join=hub, shared=files, private={"diary.txt": "heat glacier"})
    asker = lab.peer("asker", join=hub, shared={"own.txt": "heat and flow"})
    lab.ready()

    def hits(node=asker):
        reply = node.search('heat flow "boundary layer" OR marmot', rank="text", limit=20)
        return [(hit["id"], hit["score"], hit["snippet"]) for hit in reply["hits"]], reply["network"]["complete"]

    before = hits()
    assert len(before[0]) == 13 and before[1]
    assert "Restart" in library.run("opensearch", gate.url, "--prefix", cluster.prefix).stdout
    library.stop()

    def deadly(method, path, body):
        answer = cluster.forward(method, path, body)
        if "_bulk" in path:
            gate.answer = cluster.forward
            library.process.kill()
        return answer

    gate.answer = deadly
    library.start().process.wait(60)
    library.start()
    lab.ready()
    assert library.status()["opensearch"].items() >= {"documents": 13, "waiting": 0, "searchable": True}.items()
    assert hits() == before and cluster.count() == 13
    assert library.api.get("/api/complete", q="bou")["completions"] == ["boundary"]
    assert library.names("glacier") == ["diary.txt"] and not any(b"glacier" in body for *_, body in gate.requests)

    hanging = threading.Event()
    gate.answer = lambda *_: hanging.wait(60) and None
    assert hits() == ([], False)
    library.run("folders", "unshare", library.shared / "inner")
    assert library.status()["shared_documents"] == 12
    assert asker.search("marmot")["network"]["complete"] and not asker.names("marmot")
    gate.answer = lambda *_: None
    hanging.set()
    library.wait(ready=False, problems=[f"OpenSearch at {gate.url} cannot be reached; check that it is running"])
    own = library.search("heat", scope="local")
    assert {hit["name"] for hit in own["hits"]} >= {"diary.txt"} and "OpenSearch" in own["network"]["reasons"][0]
    gate.answer = cluster.forward
    lab.ready()
    before = hits()
    assert len(before[0]) == 12 and before[1] and cluster.count("marmot") == 0

    library.run("opensearch", "--off")
    library.stop()
    library.start()
    lab.ready()
    assert hits() == before and library.status()["opensearch"] is None
    wait_for(lambda: not (library.home / FILE).exists())
    assert not cluster.indexes()


def test_the_portal_shows_only_what_is_published(lab, gate, cluster, tmp_path):
    library = lab.node("library", "peer")
    library.run("opensearch", gate.url, "--prefix", cluster.prefix)
    published = write_files(tmp_path / "published", {"mill.txt": "The mill ground barley."})
    members = write_files(tmp_path / "members", {f"{n}.txt": f"barley barley marmot {n}" for n in range(5)})
    library.start("--port", "0", "--no-browser", "--portal", "127.0.0.1:0", "--publish", published, "--share", members)
    assert library.wait().status()["opensearch"]["documents"] == 6

    def page(words):
        with urlopen(f"{Home(library.home).read_json('daemon.json')['portal'].rstrip('/')}/?q={words}") as response:
            return response.read().decode()

    assert "mill.txt" in page("barley") and "marmot" not in page("barley")
    assert "barley" in page("barlei") and "marmot" not in page("marmut")
    gate.answer = lambda *_: None
    with pytest.raises(HTTPError, match="503"):
        page("barley")
