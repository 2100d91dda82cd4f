import json
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from peer.extension import TOKEN
from spina.connection import Connection
from storage.home import Home
from tests.harness import files_holding, wait_for, write_files

LONG = "<p style='height: 3000px'>Shelf mark 12.</p>"


@pytest.fixture(scope="module")
def me(module_lab):
    return module_lab.peer("desk").wait()


@pytest.fixture
def serve(tmp_path):
    def site(name, files, port=0):
        handler = partial(SimpleHTTPRequestHandler, directory=write_files(tmp_path / name, files))
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", port), handler))
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"

    with ExitStack() as stack:
        yield site


@pytest.fixture
def extension(me, own_chromium):
    """A browser with the extension loaded, as `spina extension` says to."""
    folder = me.home / "extension"
    assert str(folder) in me.run("extension").stdout
    context = own_chromium(f"--load-extension={folder}").context
    worker = context.service_workers[0] if context.service_workers else context.wait_for_event("serviceworker")
    return context, worker


def popup(context, worker):
    """As when its button is pressed: the page opens, and the site's tab stays the active one."""
    with context.expect_page() as opening:
        worker.evaluate("chrome.tabs.create({url: 'popup.html', active: false})")
    opening.value.locator("#state:not(:empty)").wait_for()
    opening.value.bring_to_front()
    return opening.value


def test_it_records_on_a_site_that_is_on_and_nowhere_else(me, extension, serve, visit_with, enter):
    catalogue = serve(
        "catalogue",
        {
            "index.html": f"<title>Quaggas</title><nav>menuword</nav><main><h1>Quaggas</h1>{LONG}</main>",
            "login.html": "<p>Hello okapi</p><input type=password>",
            "later.html": "<p>tapir</p>",
        },
    )
    elsewhere = serve("elsewhere", {"index.html": f"<title>Narwhals</title><h1>Narwhals</h1>{LONG}"})
    context, worker = extension
    page = context.pages[0]
    page.goto(catalogue)
    window = popup(context, worker)
    expect(window.locator("#state")).to_have_text("Connected to your peer.")
    assert me.status()["documents"] == 0
    window.get_by_label(catalogue).check()
    visit_with(me)

    page.bring_to_front()
    page.get_by_role("heading").dblclick(position={"x": 20, "y": 10})
    page.keyboard.press("Control+c")
    page.mouse.wheel(0, 4000)
    wait_for(lambda: page.evaluate("scrollY + innerHeight >= document.documentElement.scrollHeight - 1"))
    page.wait_for_timeout(500)
    for url in (elsewhere, f"{catalogue}/login.html"):
        page.goto(url)
        page.keyboard.press("Control+a")
        page.keyboard.press("Control+c")
    visit = visit_with(me, dwell_s=0.5, scroll_depth=0.99)
    assert (visit["title"], visit["copies"], visit["selections"]) == ("Quaggas", 1, 1)
    (hit,) = me.search("quaggas")["hits"]
    assert (hit["id"], hit["private"], hit["url"]) == (visit["id"], True, f"{catalogue}/")

    window.bring_to_front()
    window.get_by_label(catalogue).uncheck()
    wait_for(lambda: not worker.evaluate("chrome.scripting.getRegisteredContentScripts()"), "the site to be off")
    page.goto(f"{catalogue}/later.html")
    app = enter(me, "/data")
    expect(app.locator("#pages > li")).to_have_count(1)
    assert me.api.get("/api/history")["total"] == 1
    assert me.names("narwhals okapi tapir menuword") == []
    assert not worker.evaluate("chrome.extension.isAllowedIncognitoAccess()")

    app.get_by_role("button", name=f"Erase {catalogue}").click()
    expect(app.locator("#pages")).to_contain_text("None.")
    assert files_holding(me.home, "uagga") == []


def test_it_does_not_take_another_server_on_the_port_for_the_peer(me, extension, serve):
    port = int(me.api.url.rpartition(":")[2])
    me.stop()
    serve("other", {"api/extension/proof": json.dumps({"proof": "ab" * 32})}, port)
    expect(popup(*extension).locator("#state")).to_contain_text("does not answer")
    me.start().wait()


def test_nothing_is_added_while_recording_is_paused(me):
    extension = Connection(me.api.url, Home(me.home).secret(TOKEN))
    visit = {"report_id": "r", "url": "https://example.org/", "text": "pangolin", "reading": {"id": "page"}}
    for paused, names in ((True, []), (False, ["https://example.org/"])):
        me.api.post("/api/history/settings", {"paused": paused})
        extension.post("/api/extension/visits", visit)
        assert me.names("pangolin") == names
    assert me.api.post("/api/pages/erase", {"url": "https://example.org/"}) == {"erased": 1}
    assert me.names("pangolin") == []


def test_the_command_overwrites_no_other_files(me, tmp_path):
    write_files(tmp_path, {"manifest.json": "mine"})
    assert "holds other files" in me.run("extension", "--out", tmp_path, check=False).stderr
    assert (tmp_path / "manifest.json").read_text() == "mine"
