import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests.harness import wait_for, write_files
from tests.harness.namespaces import require

MANUAL = Path(__file__).parents[3] / "docs" / "portal.md"


@contextmanager
def nginx(folder, portal):
    """With the manual's own `location` block. Yields the address that patrons use."""
    require("nginx")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    location = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1].replace(
        "http://127.0.0.1:7480/", portal
    )
    temporary = " ".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ {temporary} access_log off; server {{ listen 127.0.0.1:{port}; {location} }} }}"
    )
    with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            wait_for((folder / "pid").exists, "nginx", 10)
            yield f"http://127.0.0.1:{port}/catalogue/"
        finally:
            process.terminate()


def test_a_patron_searches_reads_and_downloads_under_a_prefix(library, tmp_path):
    require("chromium")
    with nginx(tmp_path, library.patron.url) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, asked, complaints = browser.new_page(viewport={"width": 360, "height": 700}), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))

        def accessible():
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                assert not (found := Axe().run(page)).violations_count, found.generate_report()

        page.goto(url.rstrip("/"))
        accessible()
        page.get_by_role("searchbox").fill("harbour")
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", level=1)).to_have_text("1–10 of 24 results")
        accessible()
        page.get_by_role("link", name="Next").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("11–20 of 24 results")
        page.get_by_role("combobox", name="In").select_option("Local history")
        page.get_by_role("button", name="Search").click()
        page.get_by_role("link", name="mill.txt").click()
        expect(page.locator("mark")).to_have_text("harbour")
        accessible()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        assert download.value.path().read_text() == (library.history / "mill.txt").read_text()
        assert not complaints
        page.goto(f"{url}no/such/page")
        accessible()
        page.get_by_role("link", name="Start a new search").click()
        expect(page).to_have_url(url)
        assert all(address.startswith(url.rstrip("/")) for address in asked) and not page.context.cookies()


def test_each_patron_behind_the_proxy_has_a_limit_of_their_own(lab, tmp_path, patron_at):
    folder = write_files(tmp_path / "maps", {"coast.txt": "coast"})
    flags = "--portal", "127.0.0.1:0", "--portal-rate", 5, "--portal-prefix", "catalogue/", "--publish", folder
    lab.peer("library", *flags).wait().stop()
    portal = lab.nodes[0].start().wait().api.get("/api/portal")["url"]
    assert portal.endswith("/catalogue/")
    with nginx(tmp_path, portal) as url:
        greedy, other = patron_at(url, "127.0.0.2"), patron_at(url, "127.0.0.3")
        replies = [greedy.fetch(headers={"X-Forwarded-For": f"192.0.2.{n}"}, q="coast") for n in range(7)]
        assert [reply.status for reply in replies] == [200] * 5 + [429] * 2
        assert 0 < int(replies[-1].headers["Retry-After"]) <= 12
        assert other.titles(q="coast") == ["coast.txt"]
