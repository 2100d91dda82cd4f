"""Makes the README's screenshot from a real network on loopback: `python docs/screenshot.py`. It needs `chromium`."""

import shutil
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from spina.demo.colleagues import read
from spina.demo.documents import write_documents
from spina.demo.network import LocalNetwork, Node, local_network

QUERY, USEFUL = "compress files", "zipfile.html"


def start(network: LocalNetwork) -> Node:
    """Returns the searcher's peer, once two simulated colleagues have read and contributed."""
    hub = network.ultrapeer("--min-contributors", "2")
    folders = write_documents(network.folder / "documents")
    you = network.peer("you", hub, "--share", str(folders["language"]), str(folders["tools"]))
    colleagues = [
        network.peer(f"{subject} (simulated)", hub, "--share", str(folders[subject]), "--contribute")
        for subject in ("data", "systems")
    ]
    network.wait_until_ready()
    for colleague in colleagues:
        read(colleague, QUERY, USEFUL)
    return you


def photograph(link: str, out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1140, "height": 790}, device_scale_factor=1.5)
        page.goto(f"{link}&{urlencode({'q': QUERY, 'stalls': 'true'})}")
        page.locator(".stall").first.wait_for()
        page.locator(".learned").first.click()
        page.screenshot(path=out)


if __name__ == "__main__":
    with local_network() as network:
        photograph(start(network).post("/api/ticket")["once"], Path(__file__).with_suffix(".png"))
