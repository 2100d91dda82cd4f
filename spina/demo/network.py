"""Real nodes as child processes on loopback, in a temporary folder. Leaving it ends them and erases it."""

import asyncio
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from protocol.errors import SpinaError, Unreachable
from spina.connection import Connection
from storage.home import Home
from storage.members import Offer
from ultrapeer.inviting import invite

PATIENCE_SECONDS = 120
_STOP_SECONDS = 5
_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Node:
    def __init__(self, name: str, role: str, folder: Path) -> None:
        self.name, self.role = name, role
        self.home = Home(folder)
        self._log = folder.with_suffix(".log")
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, *flags: str) -> None:
        """In a session of its own, so that Ctrl-C reaches only the process that then stops the nodes in order."""
        (self.home.path / "daemon.json").unlink(missing_ok=True)
        tether = [sys.executable, "-P", "-m", "spina.demo.tethered", str(os.getpid())]
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [*tether, self.role, "--home", str(self.home.path), *flags],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def answering(self) -> bool:
        return "url" in (self.home.read_json("daemon.json") or {})

    @contextmanager
    def api(self) -> Iterator[Connection]:
        url = Connection.to(self.home, any_role=True).url
        with closing(Connection(url, self.home.secret("api-token"), timeout=30)) as connection:
            yield connection

    def get(self, path: str, **parameters: object) -> Any:
        with self.api() as api:
            return api.get(path, **parameters)

    def post(self, path: str, body: object = None) -> Any:
        with self.api() as api:
            return api.post(path, body)

    def check(self) -> None:
        if self._process and self._process.poll() is not None:
            last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise SpinaError(f"{self.name} stopped with status {self._process.returncode}; it last said: {last_words}")

    def stop(self) -> None:
        """Asks first. Whatever is still there after a moment is killed, its workers included."""
        process, self._process = self._process, None
        if not process or process.poll() is not None:
            return
        workers = psutil.Process(process.pid).children(recursive=True)
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_STOP_SECONDS)
        process.kill()
        process.wait()
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()


class LocalNetwork:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.nodes: list[Node] = []
        self.interrupted = False

    def ultrapeer(self, *flags: str) -> Node:
        return self._start("ultra-peer", "ultrapeer", "--listen", "127.0.0.1:0", *flags)

    def peer(self, name: str, ultrapeer: Node, *flags: str) -> Node:
        self.wait(lambda: ultrapeer.answering, "the ultra-peer to start")
        # In a file, because other accounts can read a command line.
        invitation = self.folder / f"invitation-{len(self.nodes)}"
        invitation.write_text(str(asyncio.run(invite(ultrapeer.home, Offer("peer"), 3600))))
        return self._start(name, "peer", "--join-file", str(invitation), "--port", "0", "--no-browser", *flags)

    def wait(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            self.check()
            if condition():
                return
            if time.monotonic() > deadline:
                raise SpinaError(f"waited {PATIENCE_SECONDS} s for {what}; is a firewall blocking 127.0.0.1?")
            time.sleep(0.05)

    def wait_until_ready(self) -> None:
        self.wait(
            lambda: all(node.answering and node.get("/api/status")["ready"] for node in self.nodes),
            "every node to be ready",
        )

    def check(self) -> None:
        if self.interrupted:
            raise KeyboardInterrupt
        for node in self.nodes:
            node.check()

    def _start(self, name: str, role: str, *flags: str) -> Node:
        self.nodes.append(node := Node(name, role, self.folder / f"node-{len(self.nodes)}"))
        node.start("--name", name, *flags)
        return node


@contextmanager
def local_network() -> Iterator[LocalNetwork]:
    """A signal to stop takes effect at the next `check`, so never halfway through starting a node or tidying up."""

    def interrupt(*_: object) -> None:
        network.interrupted = True

    network = LocalNetwork(Path(tempfile.gettempdir(), f"spina-{secrets.token_hex(4)}").resolve())
    earlier = [signal.signal(number, interrupt) for number in _STOP_SIGNALS]
    network.folder.mkdir(0o700)
    try:
        yield network
    except Unreachable:
        time.sleep(0.5)  # A node drops its connections just before it ends, and its last words say more.
        network.check()
        raise
    finally:
        for node in reversed(network.nodes):
            node.stop()
        shutil.rmtree(network.folder, ignore_errors=True)
        for number, handler in zip(_STOP_SIGNALS, earlier, strict=True):
            signal.signal(number, handler)
