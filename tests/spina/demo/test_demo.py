import os
import re
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from spina.connection import Connection
from spina.demo.colleagues import FOUND_USEFUL, place_of
from storage.home import Home
from tests.harness import SPINA, wait_for


class Demo:
    def __init__(self, folder, *flags, **environment):
        self.scratch, self.output = folder / "scratch", folder / "output"
        self.scratch.mkdir()
        environment = os.environ | {"TMPDIR": str(self.scratch), "SPINA_HOME": str(self.scratch / "own"), **environment}
        with self.output.open("wb") as output:
            self.process = subprocess.Popen(
                [*SPINA, "demo", *flags], stdout=output, stderr=output, env=environment, start_new_session=True
            )
        self.family = set()

    def until(self, condition):
        def reached():
            assert self.process.poll() is None, self.output.read_text()
            self.family.update(psutil.Process(self.process.pid).children(recursive=True))
            return condition()

        return wait_for(reached, self.output.read_text, 120)

    def survivors(self):
        alive = []
        for process in self.family:
            with suppress(psutil.NoSuchProcess):
                alive += [process] * (process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
        return alive

    def ended(self):
        status = self.process.wait(60)
        assert not self.survivors()
        assert not list(self.scratch.iterdir())
        assert "Traceback" not in self.output.read_text()
        return status


@pytest.fixture
def demo(tmp_path):
    started = []
    yield lambda *flags, **environment: started.append(Demo(tmp_path, *flags, **environment)) or started[-1]
    for each in started:
        each.process.kill()
        each.process.wait()


def test_the_demo_shows_group_ranking_and_ctrl_c_leaves_nothing(demo, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o700)
    running = demo(BROWSER=str(browser))
    running.until(lambda: opened.exists() and opened.read_text())
    printed = running.output.read_text()
    you = Connection.to(Home(re.search(r'--home "(.*)"', printed)[1]))
    assert f"Open {you.url}/?key=" in printed
    assert opened.read_text().startswith(f"{you.url}/?key=")

    others = [member["name"] for member in you.get("/api/members")["members"] if member["role"] == "peer"]
    others.remove("you")
    assert len(others) == 2 and all("simulated" in name for name in others)
    for query, useful in FOUND_USEFUL.items():
        text, *moved = (
            place_of(useful, you.get("/api/search", q=query, rank=rank)["hits"])
            for rank in ("text", "pg", "gg", "default")
        )
        assert max(moved) < text
        assert re.search(rf"{query} +{useful} +{text} +{moved[0]} +{moved[1]}\n", printed)

    os.killpg(running.process.pid, signal.SIGINT)
    assert running.ended() == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_it_starts_leaves_nothing(demo, number):
    running = demo("--no-browser")
    running.until(lambda: running.family)
    running.process.send_signal(number)
    assert running.ended() == 0


def test_a_failing_node_is_named_and_leaves_nothing(demo):
    running = demo("--no-browser")
    running.until(lambda: len(running.family) >= 4)
    next(process for process in running.family if "ultrapeer" in process.cmdline()).kill()
    assert running.ended() == 1
    assert "spina: ultra-peer stopped with status -9" in running.output.read_text()


def test_the_nodes_end_even_if_the_demo_is_killed(demo):
    running = demo("--no-browser")
    running.until(lambda: list(running.scratch.glob("*/node-0/daemon.json")))
    running.process.kill()
    running.process.wait()
    wait_for(lambda: not running.survivors(), "the nodes to end")
