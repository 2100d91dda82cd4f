import os
import sys
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from peer.extension import TOKEN
from storage.home import Home


@pytest.fixture(scope="module")
def me(module_lab):
    return module_lab.peer("desk", private={"diary.txt": "a quiet walrus"}).wait()


@pytest.fixture
def neighbour():
    """Stands for another account's server on this workstation. It notes the cookies that it is sent."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.cookie = self.headers["Cookie"]
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(b"<title>Next door</title>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def answer(node, path, method="GET", **headers):
    connection = HTTPConnection(urlsplit(node.api.url).netloc)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def bearer(node, name="api-token"):
    return f"Bearer {Home(node.home).secret(name)}"


def test_the_cookie_that_another_port_is_sent_opens_no_data(me, enter, browser, neighbour):
    with browser.new_page() as page:
        page.goto(me.link)
        expect(page.locator("#start")).to_contain_text("1 document")
        assert page.url == f"{me.api.url}/"
        page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        assert page.evaluate("localStorage.length") == 0
    cookie, value = neighbour.cookie, neighbour.cookie.partition("=")[2]
    assert b"walrus" not in answer(me, "/?q=walrus", Cookie=cookie).read()
    for path in ("/api/search?q=walrus", "/api/status", "/map"):
        assert answer(me, path, Cookie=cookie).status == 401
        assert answer(me, path, Authorization=f"Bearer {value}").status == 401
    assert answer(me, f"/?key={value}", Cookie=cookie).headers["Location"] == "/"


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="only root can be another account")
def test_a_pass_works_only_for_the_account_that_was_let_in(me):
    stolen = answer(me, me.link.removeprefix(me.api.url)).headers["Location"].partition("#pass=")[2]
    assert answer(me, "/api/status", Authorization=f"Bearer {stolen}").status == 200
    connection = HTTPConnection(urlsplit(me.api.url).netloc)
    os.seteuid(65534)
    try:
        connection.connect()
    finally:
        os.seteuid(0)
    connection.request("GET", "/api/status", headers={"Authorization": f"Bearer {stolen}"})
    assert connection.getresponse().status == 401


def test_another_sites_form_is_refused_in_a_browser_that_was_let_in(me, browser, neighbour):
    with browser.new_page() as page:
        page.goto(me.link)
        page.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        page.set_content(f'<form method="post" action="{me.api.url}/api/folders/rescan"><button>Go</button></form>')
        with page.expect_response("**/rescan") as answered:
            page.get_by_role("button").click()
        assert answered.value.status == 403


@pytest.mark.parametrize("header", [{"Host": "rebound.example"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}])
def test_a_foreign_host_or_origin_is_refused_everywhere(me, header):
    for path in ("/", "/api/status", "/static/monitor.js", "/opensearch.xml", "/api/extension/proof"):
        assert answer(me, path, Authorization=bearer(me), **header).status == 403


def test_a_ticket_works_once_and_for_its_own_path(me):
    ticket = me.api.post("/api/ticket/path", {"path": "/api/history/export"})["ticket"]
    paths = ["/api/status?ticket=", "/?key=", "/api/history/export?ticket=", "/api/history/export?ticket="]
    assert [answer(me, path + ticket).status for path in paths] == [401, 401, 200, 401]
    once = me.api.post("/api/ticket")["once"].removeprefix(me.api.url)
    assert [answer(me, once).status for _ in range(2)] == [303, 401]


def test_the_extensions_token_can_only_add_a_visit(me):
    token = bearer(me, TOKEN)
    assert answer(me, "/api/extension/visits", "POST", Authorization=token).status == 400
    assert answer(me, "/api/extension/visits", "POST").status == 401
    for path in ("/", "/api/search?q=walrus", "/api/pages", "/api/history"):
        assert answer(me, path, Authorization=token).status == 401
    assert answer(me, "/api/status", Authorization=bearer(me), Origin="chrome-extension://abc").status == 403


def test_the_browsers_search_bar_can_search(me, enter):
    page = enter(me)
    described = answer(me, page.locator("link[rel=search]").get_attribute("href")).read()
    template = ElementTree.fromstring(described).find("{*}Url").get("template")
    page.goto(template.replace("{searchTerms}", "walrus"))
    expect(page.locator(".hit h2")).to_have_text("diary.txt")


def test_a_request_that_is_too_long_is_not_logged_with_its_query(me):
    assert answer(me, "/api/search?q=" + "manatee+" * 17_000).status == 400
    assert me.status() and "manatee" not in me.log.read_text()
