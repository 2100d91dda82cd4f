import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.harness import files_holding, wait_for, write_files

TOPICS = {
    "tides": "moon harbour current estuary",
    "bees": "hive pollen honey swarm",
    "kilns": "clay glaze firing porcelain",
    "comets": "orbit tail nucleus telescope",
}


@pytest.fixture(scope="module")
def hub(module_lab):
    return module_lab.ultrapeer()


@pytest.fixture(scope="module")
def me(module_lab, hub, pdf_of):
    notes = {
        f"{topic} {n}.txt": f"Notes on {topic}: {' '.join(words.split()[n:] * 2)} {topic}{n}"
        for topic, words in TOPICS.items()
        for n in range(4)
    }
    private = {"paper.pdf": pdf_of(["Notes on a nebula."]), "broken.pdf": b"%PDF-1.4 cut short"}
    me = module_lab.peer("desk", "--contribute", "--hold-mirrors", join=hub, shared=notes, private=private)
    module_lab.ready()
    return me


@pytest.fixture
def history(me):
    me.api.post("/api/history/erase", {"everything": True})
    for query in [query for topic, words in TOPICS.items() for query in (topic, f"{topic} {words.split()[-1]}")]:
        ids = [hit["id"] for hit in me.search(query)["hits"]]
        visits = [{"id": id, "dwell_s": 20 + 15 * n, "scroll_depth": 0.5} for n, id in enumerate(ids[:3])]
        me.api.post("/api/feedback", {"query": query, "scope": "network", "shown": ids, "visits": visits})
    me.api.post("/api/bookmarks", {"id": ids[0], "title": "A comet"})


def agree(page, label):
    page.get_by_role("dialog").get_by_role("button", name=label, exact=True).click()


def test_the_first_run_asks_and_its_forms_work(module_lab, hub, me, enter):
    new = module_lab.peer("new").wait()
    folder = write_files(module_lab.folder / "papers" / "thesis", {"a b.txt": "zirconium alloys", ".env": "x"})
    page = enter(new)
    expect(page.get_by_role("heading", level=1)).to_have_text("Welcome to SPINA")
    page.get_by_label("A folder, or a .jsonl").fill(str(folder.parent / "missing"))
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.locator("#toast")).to_contain_text("does not exist")
    page.get_by_label("A folder, or a .jsonl").fill(str(folder.parent))
    page.get_by_role("button", name="Browse").click()
    page.get_by_role("button", name="thesis").click()
    expect(page.get_by_role("dialog")).to_contain_text(str(folder))
    agree(page, "Add this one")
    expect(page.locator("#progress")).to_contain_text("1 document, 0 shared")

    page.get_by_label("Invitation").fill(hub.invite())
    page.get_by_role("button", name="Join").click()
    expect(page.locator("#membership")).to_contain_text("It is connected")
    page.get_by_role("button", name="Share…").click()
    expect(page.get_by_role("list", name="Shared files")).to_have_text("a b.txt")
    assert me.names("zirconium") == []
    page.get_by_label("Keep it searchable").check()
    page.get_by_label("Its address").fill("smb://nas/thesis")
    agree(page, "Share")
    expect(page.locator("#folders")).to_contain_text("mirrored on desk")
    page.get_by_label("Search the network by default").uncheck()
    page.get_by_label("Contribute to").check()
    page.get_by_role("button", name="Start searching").click()
    expect(page.locator("#who-sees")).to_contain_text("Nobody else")
    assert new.api.get("/api/settings") == {"scope": "local", "contribute": True, "introduced": True}

    new.wait()
    colleague = enter(me, "/?q=zirconium")
    colleague.get_by_role("button", name="Copy path").click()
    expect(colleague.locator("#toast")).to_contain_text("copied")
    assert colleague.evaluate("navigator.clipboard.readText()") == "smb://nas/thesis/a%20b.txt"
    page.goto("/folders")
    page.get_by_role("button", name="Make private").click()
    expect(page.locator("#progress")).to_contain_text("0 shared")
    colleague.locator(".hit h2 a").click()
    expect(colleague.get_by_role("heading", name="no longer there")).to_be_visible()
    page.get_by_role("button", name="Remove").click()
    agree(page, "Remove")
    expect(page.locator("#folders li")).to_have_count(0)
    new.stop()


def test_my_data_shows_exports_pauses_and_erases(me, history, enter):
    me.api.post("/api/feedback", {"query": "xylophonist", "shown": ["x"]})
    page = enter(me, "/data")
    expect(page.locator("#reports > li")).to_have_count(9)
    expect(page.locator(".chart tbody tr")).to_have_count(3)
    expect(page.locator("#pending tbody tr")).to_have_count(len(me.api.get("/api/history/pending")["votes"]))
    with page.expect_download() as saving:
        page.get_by_role("button", name="Export").click()
    assert any("xylophonist" in json.loads(line).values() for line in saving.value.path().read_text().splitlines())
    page.get_by_role("button", name="Send now").click()
    expect(page.locator("#pending")).to_have_text("Nothing is waiting to be sent.")

    page.get_by_label("Keep the record").fill("30")
    page.get_by_role("button", name="Save").click()
    agree(page, "Erase and save")
    expect(page.locator("#toast")).to_contain_text("30 days")
    for paused in (True, False):
        page.get_by_label("Pause recording").set_checked(paused)
        wait_for(lambda paused=paused: me.api.get("/api/history")["paused"] == paused)
    page.get_by_role("button", name="Erase “bees”").first.click()
    expect(page.locator("#reports > li")).to_have_count(8)

    assert files_holding(me.home, "xylophonist")
    page.get_by_role("button", name="Erase everything").click()
    agree(page, "Erase")
    expect(page.locator("#erased")).to_contain_text("cannot be traced back")
    expect(page.locator("#reports")).to_have_text("Nothing is recorded.")
    assert not files_holding(me.home, "xylophonist")


def test_where_next_the_map_and_its_distance(me, history, enter):
    pytest.importorskip("plotly", reason="the map needs the extra `map`")
    page = enter(me, "/?q=tides")
    expect(page.locator("#next")).to_contain_text("tides estuary")
    page.get_by_role("link", name="Map").click()
    expect(page.frame_locator("#map").locator(".js-plotly-plot")).to_be_visible()
    page.get_by_role("button", name="Refit and apply").click()
    expect(page.locator("#distance")).to_contain_text("Roughness went from")
    assert me.api.get("/api/map/distance")["applied"]
    page.get_by_role("button", name="Withdraw").click()
    expect(page.get_by_role("button", name="Refit and apply")).to_be_visible()


def test_every_page_is_accessible_and_fits_its_window(me, history, enter):
    page, axe = enter(me), Axe()

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        page.evaluate(axe.axe_script)
        for scheme, width in (("dark", 360), ("light", 1200)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate("async () => (await axe.run({resultTypes: ['violations']})).violations")
            serious = [(v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")]
            assert not serious, (page.url, scheme)
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), (page.url, width)

    check(".tips")
    page.locator("#q").fill("porc")
    check("#completions li")
    page.goto("/?q=notes&stalls=true&rank=pp")
    page.get_by_role("button", name="Why here?").first.click()
    check(".stall")
    for query in ("bees", "nebula"):
        page.goto(f"/?q={query}")
        page.locator(".hit h2 a").first.click()
        check("mark.current")
    ready = {"network": ".route", "bookmarks": ".rows a", "data": "#pending table", "welcome": "#folders li"}
    for name, selector in (ready | {"folders": "#skipped .tag"}).items():
        page.goto(f"/{name}")
        check(selector)
    page.get_by_role("button", name="Share…").click()
    check("dialog")
    me.api.post("/api/history/erase", {"everything": True})
    page.goto("/trails")
    check("#distance-actions button")
    page.context.clear_cookies()
    page.reload()
    check("text=has not been let in")


def test_choosing_a_group(module_lab, hub, me, enter):
    module_lab.ultrapeer("annex", join=hub).wait()
    page = enter(me, "/network")
    groups = page.locator("#groups li")
    expect(groups.filter(has_text="Your group")).to_contain_text("hub")
    page.get_by_role("button", name="Move here").click()
    agree(page, "Move")
    expect(groups.filter(has_text="Your group")).to_contain_text("annex")
