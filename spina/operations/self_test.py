"""Puts a small real network through its paces, to show whether SPINA works on this system."""

import time
from collections.abc import Iterator
from pathlib import Path

from protocol.errors import SpinaError
from spina.demo.colleagues import hits_for, read
from spina.demo.network import LocalNetwork, Node
from spina.operations.doctor import Finding

_REPORTS = {f"report-{n}.txt": f"Report {n} on the glacier. {'Ice and snow. ' * n}" for n in range(1, 6)}


class SelfTest:
    """Each step builds on those before it, and its docstring is what the user is told."""

    hub: Node
    owner: Node
    reader: Node

    def __init__(self, network: LocalNetwork) -> None:
        self.network = network
        self.shared = _written(network.folder / "shared", {**_REPORTS, "café.html": "<title>Menu</title><p>Espresso"})
        self.private = _written(network.folder / "private", {"diary.txt": "The glacier hides a marmot."})

    def run(self) -> Iterator[Finding]:
        steps = self._start, self._search, self._open, self._hide, self._watch, self._learn, self._serve, self._recover
        for step in steps:
            began, claim = time.monotonic(), step.__doc__ or ""
            try:
                self.network.check()
                problem = "" if step() else "it gave a wrong result"
            except (SpinaError, OSError) as error:
                problem = str(error)
            if problem:
                yield Finding("self-test", "failed", f"{claim} Not here: {problem}")
                return
            yield Finding("self-test", "ok", f"{claim} ({time.monotonic() - began:.1f} s)")

    def _names(self, query: str, rank: str = "text") -> list[str]:
        return [hit["name"] for hit in hits_for(self.reader, query, rank)]

    def _start(self) -> bool:
        """An ultra-peer starts, and two peers join it over TLS and index their folders."""
        self.hub = self.network.ultrapeer("--min-contributors", "2")
        self.owner = self.network.peer(
            "owner", self.hub, "--contribute", "--share", str(self.shared), str(self.private)
        )
        self.reader = self.network.peer("reader", self.hub, "--contribute")
        self.network.wait_until_ready()
        return bool(self.hub.get("/api/status")["peers"] == 2)

    def _search(self) -> bool:
        """One peer finds what the other shares."""
        return self._names("glacier") == list(_REPORTS) and self._names("espresso") == ["café.html"]

    def _open(self) -> bool:
        """It opens the other's document."""
        hit = hits_for(self.reader, "glacier", "text")[0]
        with self.reader.api() as api:
            return api.open("GET", f"/api/documents/{hit['id']}/raw", {}).read() == _REPORTS[hit["name"]].encode()

    def _hide(self) -> bool:
        """Only its owner finds a private document."""
        return bool(hits_for(self.owner, "marmot", "text")) and not self._names("marmot")

    def _watch(self) -> bool:
        """A new file is noticed."""
        _written(self.shared, {"new.txt": "A moraine."})
        self.network.wait(lambda: self._names("moraine"), "the file to be found")
        return self._names("moraine") == ["new.txt"]

    def _learn(self) -> bool:
        """The group's reading lifts a hit."""
        last = self._names("glacier")[-1]
        for member in (self.owner, self.reader):
            read(member, "report", last)
        return self._names("report", "gg").index(last) < self._names("report").index(last)

    def _serve(self) -> bool:
        """The web app is served."""
        with self.reader.api() as api:
            return b"<html" in api.open("GET", "/", {}).read()

    def _recover(self) -> bool:
        """The peers come back when the ultra-peer has been restarted."""
        self.hub.stop()
        self.hub.start()
        self.network.wait(lambda: self.hub.answering and self.hub.get("/api/status")["peers"] == 2, "the peers")
        self.network.wait_until_ready()
        return self._search()


def _written(folder: Path, files: dict[str, str]) -> Path:
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder
