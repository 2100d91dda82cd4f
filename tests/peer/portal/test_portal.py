import re
import shutil
from types import SimpleNamespace

from peer.settings import Settings
from peer.web.server import application
from storage.home import Home
from tests.harness import files_holding, wait_for


def number_of(node, word):
    return node.search(word)["hits"][0]["id"].partition("-")[2]


def test_records_show_author_and_date_and_link_to_their_url(library):
    patron = library.patron
    page = patron.fetch(q="finches").text
    assert '<a href="https://catalogue.example/b1">The voyage of the Beagle</a>' in page
    assert "Darwin, Charles" in page and "<span>1839</span>" in page and "<mark>finches</mark>" in page
    assert patron.titles(q="poems") == ["Poems", "Poems"]
    assert "12 November 1890" in patron.fetch(author="emily dickinson").text
    assert patron.fetch(q="Charles Darwin").headers["Location"].endswith("?author=Charles+Darwin")
    assert "./?author=keats" in patron.fetch(q="keats").text and "?author=" not in patron.fetch(q="eats").text
    assert "./?q=finches" in patron.fetch(q="finchez").text
    assert not re.search(r"<span>[^<]*\d{4}</span>", patron.fetch(q="tricks").text)  # It has no date.
    tricks = patron.fetch(q="tricks").text + patron.fetch("item", id=number_of(library, "tricks"), q='"><script>').text
    assert "&lt;script&gt;alert" in tricks and not re.search("<script|<img|javascript:", tricks)


def test_paging_sorting_and_collections(library):
    patron = library.patron
    pages = [patron.titles(q="harbour", page=page) for page in (1, 2, 3, 4)]
    assert list(map(len, pages)) == [10, 10, 4, 0] and len({title for page in pages for title in page}) == 24
    assert patron.titles(q="survey", sort="date")[0] == "Harbour survey, part 23"
    assert patron.titles(q="harbour", collection="Local history") == ["mill.txt"]
    assert sorted(patron.titles(collection="Local history")) == ["long.txt", "mill.txt"]
    assert re.findall(r"<span>(\d+) items", patron.fetch().text) == ["27", "2"]
    long = number_of(library, "weather")
    best = re.search(r'page=(\d+)">Go to the best match', patron.fetch("item", id=long, q="eclipse").text)[1]
    assert "<mark>eclipse</mark>" in patron.fetch("item", id=long, q="eclipse", page=best).text
    download = patron.fetch("file", id=number_of(library, "ground"))
    assert download.text == (library.history / "mill.txt").read_text()
    assert download.headers["Content-Disposition"].startswith("attachment")
    for odd in ("???", '"', "-harbour", "\0", "type:", "a OR", "before:0000", "harbour" + " x*" * 90):
        assert patron.fetch(q=odd).status == patron.fetch(author=odd).status == 200
    for bad in ({"q": "x" * 301}, {"page": 0}, {"page": "x"}, {"sort": "size"}):
        assert patron.fetch(**bad).status == 400


def test_no_route_of_the_app_answers_on_the_portal(library, tmp_path):
    """Not even with the owner's token, and with ids that the portal does publish."""
    peer = SimpleNamespace(home=Home(tmp_path), credentials=SimpleNamespace(id="0"), settings=Settings())
    routes = {(route.method, route.resource.canonical) for route in application(peer).router.routes()}
    assert {("GET", "/api/search"), ("POST", "/api/settings"), ("GET", "/api/documents/{id}/raw")} < routes
    token = {"Authorization": f"Bearer {Home(library.home).secret('api-token')}"}
    id = library.search("ground")["hits"][0]["id"]
    for method, path in routes - {("GET", "/"), ("HEAD", "/")}:
        target = re.sub(r"\{.*?\}", id, path).replace("/static", "/static/styles/base.css")
        assert library.patron.fetch(target[1:], method, token).status == 404, (method, path)
    front = library.patron.fetch(headers=token, key=Home(library.home).secret("browser-key"))
    assert front.text == library.patron.fetch().text and "Set-Cookie" not in front.headers


def test_nothing_else_shows_in_any_hit_count_order_or_suggestion(library, module_lab, patron_at):
    patron = library.patron
    for word in ("marzipan", "marmoset", "salaries"):
        assert not patron.titles(q=word) and not patron.titles(q=f"{word[:4]}*")
        assert word not in patron.fetch(q=word[:-1] + "x").text
        number = number_of(library, word)
        assert {patron.fetch(page, id=number).status for page in ("item", "file")} == {404}
    assert not patron.titles(q="harbour peer:library")

    # Every page is what a peer would give that had nothing but the published documents.
    history = shutil.copytree(library.history, module_lab.folder / "twin" / library.history.name)
    shutil.rmtree(history / "staff")
    published = "--publish", history, "--publish", module_lab.folder / "Catalogue.jsonl"
    twin = module_lab.peer("twin", "--portal", ":0", "--portal-title", "Town Library", *published)
    module_lab.peer("colleague", join=library.hub, shared={"other.txt": "A colleague's barley and harbour."})
    module_lab.ready()
    assert "other.txt" in library.names("colleague")
    alone = patron_at(twin.api.get("/api/portal")["url"])
    for query in ("", "harbour", "finches barley", "tricks barley", "marzipan", "ha*", "mall", "type:txt", "3 eclipse"):
        pages = [re.sub("id=[0-9a-f]+", "", each.fetch(q=query).text) for each in (patron, alone)]
        assert pages[0] == pages[1], query
    assert "./?q=mill" in patron.fetch(q="mall").text


def test_nothing_is_recorded(library):
    history = library.api.get("/api/history")
    assert library.patron.fetch(q="xylophonist").status == 200
    library.patron.fetch("item", id=number_of(library, "ground"), q="xylophonist")
    assert library.patron.fetch(q="xylophonist" * 1000).status == 400
    assert library.api.get("/api/history") == history
    assert not files_holding(library.home.parent, "xylophonist")


def test_a_new_file_appears_and_a_deleted_one_goes(library):
    (library.history / "new.txt").write_text("A zither.")
    wait_for(lambda: library.patron.titles(q="zither") == ["new.txt"])
    (library.history / "new.txt").unlink()
    wait_for(lambda: not library.patron.titles(q="zither"))


def test_withdrawing_and_unsharing_take_effect_at_once(library):
    patron, history, mill = library.patron, str(library.history), number_of(library, "ground")

    def on_the_portal():
        signs = {bool(patron.titles(q="ground")), patron.fetch("file", id=mill).status == 200}
        (sign,) = signs | {"Local history" in patron.fetch().text}
        return sign

    library.run("portal", "withdraw", history)
    assert not on_the_portal()
    assert "Local history" in library.run("portal", "publish", history).stdout
    assert on_the_portal() and "Local history" in [folder["published"] for folder in library.status()["folders"]]
    library.api.post("/api/folders", {"path": history})
    assert not on_the_portal()
    assert "is private" in library.run("portal", "publish", history, check=False).stderr
    library.api.post("/api/folders", {"path": history, "shared": True})
    library.wait()
    assert not on_the_portal()
