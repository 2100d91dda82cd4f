import re
import time

import pytest
from playwright.sync_api import expect

from tests.harness import files_holding, wait_for

FILLER = "The survey went on along the coast, and the weather was noted every hour. "
MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
MINUTES = "Minutes of the harbour committee, which met in spring."


@pytest.fixture(scope="module")
def network(module_lab, pdf_of):
    pages = [FILLER * 6] * 12
    pages[6] = FILLER * 3 + "Here the glacier calved into the fjord. " + FILLER * 3
    pages[9] = FILLER * 3 + "A second glacier was in sight."
    hub = module_lab.ultrapeer()
    shared = {
        "expedition.pdf": pdf_of(pages),
        "ice.txt": "Glacier notes: a glacier is ice that flows. " + FILLER,
        "Tagebuch ü.txt": "😀😀 тайник под камнем\n\n" + f"{FILLER * 8}\n\n" * 30 + "👩‍🔬 и снова тайник.",
        "<b>markup.txt": f"payload {MARKUP}",
        "page.html": f"<title>&lt;i&gt;payload</title><p>payload</p>{MARKUP}",
        "minutes.txt": MINUTES,
        "birds.txt": "tern tern petrel tern",
        "puffin.gif": b"GIF89a\3\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;",
        "huge.txt": f"{FILLER * 12}\n\n" * 2500 + "The albatross came last.",
    }
    owner = module_lab.peer("archive", join=hub, shared=shared)
    me = module_lab.peer("desk", "--contribute", join=hub, private={"my minutes.txt": MINUTES})
    module_lab.ready()
    return me, owner


@pytest.fixture
def me(network):
    network[0].api.post("/api/history/erase", {"everything": True})
    return network[0]


def open_hit(page, title):
    page.get_by_role("link", name=title, exact=True).click()
    expect(page.locator("mark.current")).to_be_in_viewport()


def measuring(page):
    return page.expect_response(lambda response: "dwell_s" in (response.request.post_data or ""))


def test_the_reader_starts_at_the_rarest_match_and_shows_a_picture(me, enter):
    page = enter(me, "/?q=tern+petrel+puffin")
    open_hit(page, "birds.txt")
    expect(page.locator("mark.current")).to_have_text("petrel")
    page.go_back()
    page.get_by_role("link", name="puffin.gif", exact=True).click()
    expect(page.get_by_role("img", name="puffin.gif")).to_have_js_property("naturalWidth", 3)


def test_reading_another_members_pdf_is_measured_and_changes_the_next_search(me, own_chromium, visit_with):
    chromium = own_chromium("--window-size=1200,900")
    page = chromium.context.pages[0]
    page.goto(me.link)
    page.get_by_role("combobox", name="Search").fill("glacier")
    page.keyboard.press("Enter")
    titles = page.locator(".hit h2")
    expect(titles).to_have_text(["ice.txt", "expedition.pdf"])
    label = re.search(r"page (\d+)", page.locator(".hit .facts").last.inner_text())[1]
    assert label in ("7", "10")

    began = time.monotonic()
    open_hit(page, "expedition.pdf")
    sheet = page.get_by_role("group", name=f"Page {label}", exact=True)
    assert sheet.locator("img").evaluate("async (image) => (await image.decode(), image.naturalWidth)") > 800
    word, mark = sheet.get_by_text("glacier").bounding_box(), sheet.locator("mark.current").bounding_box()
    assert (word["x"], word["y"]) == pytest.approx((mark["x"], mark["y"]), abs=2)
    page.mouse.dblclick(mark["x"] + 10, mark["y"] + 8)
    assert page.evaluate("String(getSelection())").strip() == "glacier"
    page.keyboard.press("Control+c")
    for distance in (-3000, 1500, -500):
        target = page.evaluate("scrollY") + distance
        page.mouse.wheel(0, distance)
        wait_for(lambda target=target: abs(page.evaluate("scrollY") - target) < 2, "the scroll to end")
    page.wait_for_timeout(1000)

    page.evaluate("addEventListener('visibilitychange', () => (window.wasHidden ||= document.hidden))")
    page = chromium.look_at_another_tab(seconds=3)
    assert page.evaluate("window.wasHidden")
    titles = page.locator(".hit h2")
    page.get_by_role("button", name="Bookmark").click()
    expect(page.get_by_role("button", name="Bookmark")).to_have_attribute("aria-pressed", "true")
    page.get_by_role("link", name="Back to the search").click()
    expect(page.get_by_role("link", name="expedition.pdf")).to_be_focused()
    elapsed = time.monotonic() - began
    expect(titles).to_have_text(["ice.txt", "expedition.pdf"])

    page.get_by_role("button", name="Search", exact=True).click()
    expect(titles).to_have_text(["expedition.pdf", "ice.txt"])
    page.get_by_role("button", name="Why here?").first.click()
    expect(page.locator(".panel").first).to_contain_text(re.compile("You .* before"))
    page.get_by_label("Compare rankings").select_option("pp")
    expect(titles.first).to_contain_text("1 above text order")

    visit = visit_with(me, bookmarks=1)
    assert 1 <= visit["dwell_s"] <= elapsed - 3
    assert 0.2 < visit["scroll_depth"] < 0.4
    assert [visit[name] for name in ("scroll_turns", "selections", "copies", "prints", "returns")] == [2, 1, 1, 0, 0]
    assert (visit["report"]["query"], len(visit["report"]["shown"])) == ("glacier", 2)
    assert not files_holding(me.home, "%PDF")


def test_matches_are_stepped_through_on_pages_and_in_text(me, enter):
    page = enter(me, "/?q=glacier")
    open_hit(page, "expedition.pdf")
    first = page.locator(".sheet:has(mark.current)").get_attribute("aria-label")
    page.get_by_role("button", name="Next match").click()
    (other,) = {"Page 7", "Page 10"} - {first}
    expect(page.get_by_role("group", name=other).locator("mark.current")).to_be_in_viewport()
    page.get_by_role("button", name="Show as text").click()
    expect(page.locator(".prose mark")).to_have_text(["glacier", "glacier"])
    page.go_back()
    expect(page.locator(".hit")).to_have_count(2)


def test_highlights_after_an_emoji_and_an_accented_download(me, network, enter, visit_with):
    page = enter(me, "/?q=тайник")
    expect(page.locator(".snippet mark")).to_have_text("тайник")
    open_hit(page, "Tagebuch ü.txt")
    assert page.locator(".prose mark").all_text_contents() == ["тайник", "тайник"]
    with page.expect_download() as saving:
        page.get_by_role("button", name="Download the original").click()
    assert saving.value.suggested_filename == "Tagebuch ü.txt"
    assert saving.value.path().read_bytes() == (network[1].shared / "Tagebuch ü.txt").read_bytes()
    page.pdf()
    assert visit_with(me, downloads=1, prints=1)["title"] == "Tagebuch ü.txt"


def test_a_very_long_document_opens_at_its_match(me, enter):
    page = enter(me, "/?q=albatross")
    open_hit(page, "huge.txt")
    page.get_by_role("button", name="The part before").click()
    expect(page.get_by_role("button", name="The next part")).to_be_in_viewport()


def test_sleep_and_idleness_are_not_reading(me, enter, visit_with):
    page = enter(me)
    page.clock.install()
    page.goto("/?q=ice")
    with measuring(page):
        open_hit(page, "ice.txt")
    page.clock.run_for(20_000)
    page.clock.fast_forward(45_000)  # The lid is closed: time passes and no timer runs.
    page.get_by_role("button", name="Bookmark").click()
    before = visit_with(me, bookmarks=1)["dwell_s"]
    assert 20 <= before < 35
    page.clock.run_for(400_000)
    page.pdf()
    assert visit_with(me, prints=1)["dwell_s"] - before == pytest.approx(90, abs=3)


def test_tabs_share_one_report_and_a_closed_tab_loses_nothing(me, enter, visit_with):
    page = enter(me, "/?q=glacier")
    with page.context.expect_page() as opening:
        page.get_by_role("link", name="ice.txt").click(button="middle")
    visit_with(me, dwell_s=0)
    opening.value.wait_for_timeout(600)
    opening.value.close(run_before_unload=True)
    first = visit_with(me, dwell_s=0.5)
    open_hit(page, "ice.txt")
    again = visit_with(me, returns=1)
    assert again["dwell_s"] >= first["dwell_s"]
    assert (len(again["report"]["shown"]), len(again["report"]["visits"])) == (2, 1)
    assert me.api.get("/api/history")["total"] == 1


def test_a_visit_waits_in_the_browser_while_the_peer_is_stopped(me, enter, visit_with):
    page = enter(me, "/?q=ice")
    with measuring(page):
        open_hit(page, "ice.txt")
    me.kill()
    page.pdf()
    context = page.context
    page.close()
    me.start().wait()
    context.new_page().goto("/")
    assert visit_with(me, prints=1)["prints"] == 1


def test_parts_of_a_report_count_once_in_any_order(me, visit_with):
    id = me.search("ice")["hits"][0]["id"]
    for shown, seconds in (([id, "x"], 30), ([id], 10), ([], 30)):
        part = {"report_id": "r", "query": "ice", "shown": shown, "visits": [{"id": id, "dwell_s": seconds}]}
        me.api.post("/api/reports", part)
    visit = visit_with(me)
    assert (visit["dwell_s"], visit["report"]["shown"], len(visit["report"]["visits"])) == (30, [id, "x"], 1)


def test_a_visit_to_a_private_copy_never_counts_for_the_group(me, enter, visit_with):
    def opened():
        return {vote["document"] for vote in me.api.get("/api/history/pending")["votes"] if vote["opened"]}

    page = enter(me, "/?q=harbour")
    page.get_by_role("button", name="In 2 places").click()
    open_hit(page, "my minutes.txt")
    expect(page.get_by_role("button", name="Copy a link")).to_have_count(0)
    private = visit_with(me)["id"]
    assert opened() == set()
    page.go_back()
    page.locator(".hit h2 a").click()
    assert private not in wait_for(opened, "the shared copy's vote")


def test_documents_names_and_queries_stay_text(me, enter):
    page = enter(me)
    page.get_by_role("combobox", name="Search").fill("payload <img src=x onerror=window.ran=1>")
    page.keyboard.press("Enter")
    for title in ("<i>payload", "<b>markup.txt"):
        open_hit(page, title)
        expect(page.get_by_role("heading", level=1)).to_have_text(title)
        assert page.locator("main :is(img, script, b, i)").count() == 0
        page.go_back()
    expect(page.locator(".snippet").first).to_contain_text(MARKUP)
    assert page.evaluate("window.ran") is None


def test_a_link_to_a_hit_opens_on_another_members_peer(me, network, enter, visit_with):
    theirs = enter(network[1], "/?q=ice")
    theirs.get_by_role("button", name="Copy link").click()
    expect(theirs.locator("#toast")).to_contain_text("copied")
    link = theirs.evaluate("navigator.clipboard.readText()")
    assert "ice" not in link
    page = enter(me)
    page.get_by_role("combobox", name="Search").fill(link)
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_contain_text("Glacier notes")
    assert visit_with(me)["title"] == "ice.txt"
