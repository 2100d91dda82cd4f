import json
import shutil
import subprocess
import time
from contextlib import ExitStack
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import wait_for

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def playwright():
    """For one module at a time, since its event loop would be in the way of asyncio tests."""
    if not shutil.which("chromium"):
        pytest.skip("there is no `chromium` on PATH")
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def pdf_of(browser):
    def printed(pages):
        with browser.new_page() as page:
            page.set_content("".join(f'<p style="break-after: page; font-size: 20px">{text}</p>' for text in pages))
            return page.pdf()

    return printed


@pytest.fixture
def enter(browser):
    """Lets a new browser profile into a peer's app. No page may raise, break its policy or load from elsewhere."""
    problems = []

    def opened(node, path="/", **options):
        url = node.status()["url"]
        options = {"viewport": {"width": 1200, "height": 800}, "base_url": url} | options
        context = stack.enter_context(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        context.on("weberror", lambda error: problems.append(error.error.stack))
        context.on("console", lambda message: "Security Policy" in message.text and problems.append(message.text))
        context.on(
            "request", lambda request: request.url.startswith((url, "data:", "blob:")) or problems.append(request)
        )
        context.set_default_timeout(20_000)
        page = context.new_page()
        page.goto(f"{path}{'&' if '?' in path else '?'}key={node.link.partition('key=')[2]}")
        return page

    with ExitStack() as stack:
        yield opened
    assert not problems


class OwnChromium:
    """Started as a user starts it, so that it can load an extension and go on running without playwright."""

    def __init__(self, playwright, port):
        self._playwright, self._url = playwright, f"http://127.0.0.1:{port}"
        self._attach()

    def _attach(self):
        self.context = self._playwright.chromium.connect_over_cdp(self._url).contexts[0]

    def look_at_another_tab(self, seconds):
        """Returns the first tab again. While playwright is attached, every tab believes that it is visible."""
        self.context.browser.close()
        with urlopen(Request(f"{self._url}/json/new", method="PUT")) as opened:
            tab = json.load(opened)["id"]
        time.sleep(seconds)
        urlopen(f"{self._url}/json/close/{tab}").close()
        self._attach()
        return next(page for page in self.context.pages if page.url.startswith("http"))


@pytest.fixture
def own_chromium(playwright, tmp_path):
    def start(*flags):
        profile = tmp_path / "profile"
        flags = ["--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking", *flags]
        command = ["chromium", *flags, "--remote-debugging-port=0", f"--user-data-dir={profile}", "about:blank"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.terminate)
        announced = profile / "DevToolsActivePort"
        port = wait_for(lambda: announced.exists() and announced.read_text().split(), "Chromium to start")[0]
        return OwnChromium(playwright, port)

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def visit_with():
    """Waits for a recorded visit that has at least these measures, and returns it with its `report`."""

    def found(node, **least):
        def visits():
            reports = node.api.get("/api/history")["reports"]
            return [visit | {"report": report} for report in reports for visit in report["visits"]]

        def enough():
            return [visit for visit in visits() if all(visit.get(name, -1) >= least[name] for name in least)]

        return wait_for(enough, lambda: f"a visit with {least} among {visits()}", 20)[0]

    return found
