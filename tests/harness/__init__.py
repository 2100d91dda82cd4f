"""Real nodes as real processes on loopback, driven through the command line and the HTTP API."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from protocol.errors import Unreachable
from spina.connection import Connection
from storage.home import Home

SPINA = [sys.executable, "-m", "spina"]


def wait_for(condition, what="the condition", seconds=60):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.03)
    return value


def write_files(folder, files):
    """`files` maps names, which may have folders in them, to text or bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_records(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def files_holding(folder, word):
    return [path.name for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


class Node:
    def __init__(self, home, role, prefix=()):
        self.home, self.role, self.prefix = Path(home), role, list(prefix)
        self.log = self.home.with_suffix(".log")
        self.process = None
        self._connection = None

    def start(self, *arguments):
        """With no arguments it resumes."""
        command = [*self.prefix, *SPINA, self.role, "--home", str(self.home), *map(str, arguments)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL)
        self._connection = None
        return self

    def run(self, *arguments, check=True):
        """Runs another `spina` command on this node's home."""
        command = [*self.prefix, *SPINA, *map(str, arguments)]
        environment = os.environ | {"SPINA_HOME": str(self.home)}
        done = subprocess.run(command, capture_output=True, text=True, env=environment, input="", timeout=120)
        assert not check or done.returncode == 0, done.stderr
        return done

    @property
    def api(self):
        """A `spina.connection.Connection`: `get(path, **parameters)`, `post(path, body)`."""
        if not self._connection:
            wait_for(self._announced, lambda: f"{self.home.name} to start: {self.log.read_text()}")
            self._connection = Connection.to(Home(self.home), any_role=True)
        return self._connection

    def _announced(self):
        assert self.process.poll() is None, self.log.read_text()
        daemon = Home(self.home).read_json("daemon.json") or {}
        return daemon.get("pid") == self.process.pid and "url" in daemon

    @property
    def link(self):
        """Lets a browser in."""
        return self.api.post("/api/ticket")["lasting"]

    def status(self):
        return self.api.get("/api/status")

    def wait(self, **expected):
        """Until the status has these values; by default, until it is ready."""
        expected = expected or {"ready": True}

        def reached():
            try:
                return expected.items() <= self.status().items()
            except Unreachable:
                assert self.process.poll() is None, self.log.read_text()
                return False

        wait_for(reached, lambda: f"{self.home.name} to be {expected}: {self.status()}\n{self.log.read_text()}")
        return self

    def search(self, query, **parameters):
        return self.api.get("/api/search", q=query, **parameters)

    def names(self, query, **parameters):
        return [hit["name"] for hit in self.search(query, **{"rank": "text", **parameters})["hits"]]

    def raw(self, id):
        return self.api.open("GET", f"/api/documents/{id}/raw", {}).read()

    def invite(self, role="peer", person=""):
        """In this process, which spares a start of Python for each member."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        from storage.members import Offer
        from ultrapeer.inviting import invite

        assert self.api
        with ThreadPoolExecutor(1) as thread:
            return str(thread.submit(asyncio.run, invite(Home(self.home), Offer(role, "", person), 3600)).result())

    def signal(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log.read_text()


class Lab:
    """Starts nodes under one folder, and ends them all afterwards."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.nodes = []

    def node(self, name, role, prefix=()):
        self.nodes.append(node := Node(self.folder / f"{name}-home", role, prefix))
        return node

    def ultrapeer(self, name="hub", *arguments, join=None):
        joining = ["--join", join.invite("ultrapeer")] if join else []
        return self.node(name, "ultrapeer").start("--listen", "127.0.0.1:0", "--name", name, *joining, *arguments)

    def peer(self, name, *arguments, join=None, shared=None, private=None, standby=False, person=""):
        """`shared` and `private` are files to write, into `node.shared` and `node.private`. It does not wait."""
        node = self.node(name, "peer")
        node.shared, node.private = self.folder / f"{name}-shared", self.folder / f"{name}-private"
        flags = ["--port", "0", "--no-browser", "--name", name]
        flags += [] if shared is None else ["--share", write_files(node.shared, shared)]
        flags += [] if private is None else [write_files(node.private, private)]
        flags += ["--join", join.invite("standby" if standby else "peer", person)] if join else []
        flags += ["--standby", "127.0.0.1:0"] if standby else []
        return node.start(*flags, *arguments)

    def ready(self):
        for node in self.nodes:
            if node.process and node.process.poll() is None:
                node.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            if node.process:
                node.kill()
        crashes = [node.log.read_text() for node in self.nodes if node.process and "Traceback" in node.log.read_text()]
        assert not crashes, crashes[0]
