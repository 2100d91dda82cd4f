import re
from html import unescape
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from tests.harness import write_files, write_records

RECORDS = [
    {
        "_id": "b1",
        "title": "The voyage of the Beagle",
        "text": "A naturalist's journal of a voyage round the world, after Keats, with notes on geology and finches.",
        "author": "Darwin, Charles",
        "date": "1839",
        "url": "https://catalogue.example/b1",
    },
    {"_id": "b2", "title": "Poems", "text": "", "author": "Dickinson, Emily", "date": "1890-11-12"},
    {"_id": "b3", "title": "Poems", "text": "", "author": "Keats, John", "date": "1817"},
    {
        "_id": "b4",
        "title": "<script>alert(1)</script> tricks",
        "text": "<img src=x> tricks",
        "url": "javascript:alert(1)",
    },
    *(
        {
            "_id": f"m{n}",
            "title": f"Harbour survey, part {n}",
            "text": "Soundings of the harbour. " * n,
            "date": 1900 + n,
        }
        for n in range(1, 24)
    ),
]
HISTORY = {
    "mill.txt": "The mill by the harbour ground barley.",
    "long.txt": "\n\n".join(f"Entry {n}. {'The weather was fair. ' * 40}" for n in range(60)) + "\n\nAn eclipse.",
    "staff/salaries.txt": "Confidential salaries of the harbour staff.",
}
NOISE = {f"{n}.txt": f"{n} " + "barley malt eclipse " * 50 for n in range(20)}
"""Enough to turn the order of hits, and the choice of a snippet or a suggestion, if it were counted."""


class Patron:
    def __init__(self, url, source="127.0.0.1"):
        self.url, self._source = url, source

    def fetch(self, target="", method="GET", headers=None, **parameters):
        parts = urlsplit(self.url)
        http = HTTPConnection(parts.netloc, timeout=30, source_address=(self._source, 0))
        http.request(
            method, parts.path + target + f"?{urlencode(parameters)}" * bool(parameters), headers=headers or {}
        )
        response = http.getresponse()
        response.text = response.read().decode()
        http.close()
        return response

    def titles(self, **parameters):
        page = self.fetch(**parameters)
        assert page.status == 200
        return [unescape(title) for title in re.findall(r'<h2 dir="auto"><a [^>]*>(.*?)</a>', page.text)]


@pytest.fixture(scope="session")
def patron_at():
    return Patron


@pytest.fixture(scope="module")
def library(module_lab):
    """A peer with two published collections, a private folder inside one, and folders that are not published."""
    catalogue = write_records(module_lab.folder / "Catalogue.jsonl", RECORDS)
    history = write_files(module_lab.folder / "Local history", HISTORY)
    node = module_lab.peer(
        "library",
        *("--portal", "127.0.0.1:0", "--portal-title", "Town Library", "--portal-rate", 100_000),
        *("--publish", catalogue, "--publish", history, history / "staff"),
        join=(hub := module_lab.ultrapeer()),
        shared={"minutes.txt": "Members' minutes on the harbour: marzipan.", **NOISE},
        private={"diary.txt": "A diary about the harbour: marmoset."},
    )
    node.history, node.hub = history, hub
    module_lab.ready()
    node.patron = Patron(node.api.get("/api/portal")["url"])
    return node
