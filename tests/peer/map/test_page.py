import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from peer.map.logs import Log
from peer.map.page import map_page
from peer.map.survey import Survey
from protocol.errors import BadInput

MARKUP = '</script><b>tax</b> <a href="#x">refund</a>'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page from a file, and afterwards checks that it loaded nothing else and raised no error."""
    page, problems = browser.new_page(viewport={"width": 1300, "height": 800}), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or problems.append(request))

    def show(*logs, address=""):
        path = tmp_path / "map.html"
        path.write_bytes(map_page(Survey(logs), in_app=True).html.encode())
        page.goto(path.as_uri() + address)
        return page

    yield show
    page.close()
    assert problems == []


def drawn(page, name):
    """How many points the first map draws in its trace of this name."""
    count = "name => document.querySelector('.plot').data.find(trace => trace.name === name)?.x.length ?? 0"
    return page.evaluate(count, name)


def test_the_map_can_be_read_and_explored(show, generate):
    page = show(Log("<i>log</i>", generate(40, [MARKUP], 6)))
    page.wait_for_selector("body[data-ready]")
    expect(page.locator("h2")).to_have_text("<i>log</i>")
    expect(page.locator(".peaks li").first).to_contain_text(MARKUP)
    labels = " ".join(page.locator(".annotation-text").all_text_contents())
    assert all(subject in labels for subject in ("glacier", "violin", "sourdough", "telescope", MARKUP[:20]))

    page.fill("#find", "refund")
    expect(page.locator(".paths > li:visible")).to_have_count(6)
    peak = page.locator(".scatterlayer .trace").last.locator(".point").first.bounding_box()
    page.mouse.move(peak["x"] + peak["width"] / 2, peak["y"] + peak["height"] / 2)
    expect(page.locator("#tip b")).to_have_text(MARKUP)
    expect(page.locator("#tip p")).to_have_text(f"{MARKUP} form 0")
    page.fill("#find", "")

    assert drawn(page, "clicks") == 206
    page.fill("#step", "2")
    assert (drawn(page, "clicks"), drawn(page, "marked")) == (80, 40)
    assert drawn(page, "cells") > 0
    page.fill("#step", "0")

    page.locator(".peaks button").first.click()
    assert drawn(page, "chosen clicks") == 6
    assert drawn(page, "ahead") > 0
    assert page.locator("details[open] a").first.get_attribute("href").startswith("/?q=")

    page.get_by_text("Relief").click()
    expect(page.locator(".plot .gl-container > div")).to_be_attached()
    assert page.evaluate("document.querySelector('.plot').data[0].type") == "surface"


def test_compared_maps_zoom_together_in_the_dark(show, generate):
    page = show(Log("old", generate()), Log("new", generate(seed=1)), address="?theme=dark")
    page.wait_for_selector("body[data-ready]")
    left, right = (plot.bounding_box() for plot in page.locator(".plot").all())
    assert left["y"] == right["y"]
    page.locator("[data-title='Zoom in']").first.click()
    spans = "[...document.querySelectorAll('.plot')].map(({layout: {xaxis}}) => xaxis.range[1] - xaxis.range[0])"
    first, second = page.evaluate(spans)
    assert first == second < 1
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 29)")


def test_too_little_history_is_said(show, generate):
    expect(show(Log("Your history", generate()[:3])).locator("main")).to_contain_text("has 3 of the 10 clicks")


def test_a_peer_maps_what_its_user_opened(browser, lab, generate):
    clicks = generate(4)
    peer = lab.peer("ana", private={f"{click.doc}.txt": click.text for click in clicks}).wait()
    assert "Too little history" in peer.api.open("GET", "/map", {}).read().decode()
    for click in clicks:
        (hit,) = peer.search(click.query, rank="text", limit=1)["hits"]
        peer.api.post("/api/feedback", {"query": click.query, "visits": [{"id": hit["id"], "dwell_s": 30}]})

    figures = peer.api.get("/api/map")
    assert (figures["clicks"], figures["streams"]) == (20, 4)
    assert json.loads(peer.run("map", "--json").stdout) == figures
    ahead = peer.api.get("/api/map/next", q=clicks[0].query, limit=2)
    assert ahead["queries"][0]["query"] == clicks[1].query
    assert b"glacier" in peer.raw(ahead["documents"][0]["id"])
    with pytest.raises(BadInput):
        peer.api.get("/api/map/next", q="glacier", predictor="oracle")

    token = (peer.home / "api-token").read_text().strip()
    with browser.new_page(extra_http_headers={"Authorization": f"Bearer {token}"}) as page:
        page.goto(f"{peer.api.url}/map")
        page.wait_for_selector("body[data-ready]")
        assert drawn(page, "clicks") == 20

    assert peer.api.post("/api/map/distance")["applied"]
    assert peer.search("glacier")["hits"]
    assert not json.load(peer.api.open("DELETE", "/api/map/distance", {}))["applied"]
    peer.api.post("/api/map/distance")
    peer.api.post("/api/history/erase", {"everything": True})
    assert not peer.api.get("/api/map/distance")["applied"]
    assert peer.api.get("/api/map/next", q="glacier")["queries"] == []
