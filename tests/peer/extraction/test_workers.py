import asyncio
import importlib
import os
import signal
import subprocess
import sys
import time
from contextlib import aclosing
from types import SimpleNamespace

import psutil
import pytest

from peer.extraction import limits, process
from peer.extraction import workers as pool
from peer.extraction.workers import WorkerFailed, Workers
from protocol.errors import SpinaError

FAULTY = """
import os, time
from peer.extraction import reading
from peer.extraction.worker import report_progress

def extract_some(paths):
    for path in paths:
        if "hang" in path:
            open(path + ".started", "w").close()
            time.sleep(60)
        if "crash" in path:
            os._exit(1)
        if "greedy" in path:
            held = b"a" * 200 * 2**20
            time.sleep(60)
    return reading.extract_some(paths)

def steady(steps):
    for _ in range(steps):
        time.sleep(0.15)
        report_progress()
    return steps
"""


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    """Stands in for a format library that hangs, crashes or eats memory, according to the file's name."""
    (tmp_path / "faulty_reader.py").write_text(FAULTY)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "faulty_reader", raising=False)
    module = importlib.import_module("faulty_reader")
    monkeypatch.setattr(pool, "extract_some", module.extract_some)
    return module


@pytest.fixture
async def workers():
    yield (one := Workers(1))
    await one.close()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_results_and_exceptions_come_back(workers):
    pid = await workers.run(os.getpid)
    assert await workers.run(print, "noise") is None
    assert await workers.run(bytes.upper, b"a" * 5_000_000) == b"A" * 5_000_000
    with pytest.raises(ZeroDivisionError):
        await workers.run(divmod, 1, 0)
    with pytest.raises(TypeError, match="pickle"):
        await workers.run(open, os.devnull)
    assert await workers.run(os.getpid) == pid != os.getpid()


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and niceness")
async def test_a_worker_is_nice_and_ignores_ctrl_c(workers):
    pid = await workers.run(os.getpid)
    assert psutil.Process(pid).nice() == min(19, psutil.Process().nice() + 10)
    os.kill(pid, signal.SIGINT)
    assert await workers.run(os.getpid) == pid


async def test_each_failure_is_blamed_on_its_file(faulty, saved):
    names = ["a.txt", "crash.txt", "b.txt", "hang.pdf", "greedy.pdf", "c.txt"]
    workers = Workers(2, seconds=2, memory=150 * limits.MB)
    found = [(path.name, result) async for path, result in workers.extract(saved(name, name) for name in names)]
    await workers.close()
    assert sorted((name, (e.skipped[0].reason if e.skipped else e.contents[0].pages[0].text)) for name, e in found) == [
        ("a.txt", "a.txt"),
        ("b.txt", "b.txt"),
        ("c.txt", "c.txt"),
        ("crash.txt", "damaged"),
        ("greedy.pdf", "too large"),
        ("hang.pdf", "timed out"),
    ]


async def test_progress_extends_the_time_limit(faulty, workers):
    assert await workers.run(faulty.steady, 0) == 0
    assert await workers.run(faulty.steady, 8, seconds=0.8) == 8
    with pytest.raises(WorkerFailed, match="no progress"):
        await workers.run(time.sleep, 60, seconds=0.2)


async def test_a_note_does_not_wait_for_a_long_file(faulty, workers, saved):
    async with aclosing(workers.extract([path := saved("hang.pdf", "")])) as slow:
        scan = asyncio.ensure_future(anext(slow))
        await until(path.with_suffix(".pdf.started").exists)
        assert len([found async for found in workers.extract([saved("a.txt", "Edit")])]) == 1
        assert not scan.done()
        await workers.close()
        with pytest.raises(asyncio.CancelledError):
            await scan


async def test_paths_are_taken_only_as_results_are(workers, saved):
    paths = iter([saved("a.txt", "Text")] * 5000)
    async with aclosing(workers.extract(paths)) as results:
        await anext(results)
        assert await workers.run(abs, -1) == 1
    assert len(list(paths)) > 4000


async def test_a_cancelled_call_leaves_no_stale_answer(workers):
    pid = await workers.run(os.getpid)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(workers.run(time.sleep, 60), 0.05)
    assert await workers.run(abs, -2) == 2
    await until(lambda: is_gone(pid))


async def test_idle_workers_go_and_come_back():
    workers = Workers(1, idle=0.05)
    pid = await workers.run(os.getpid)
    await until(lambda: is_gone(pid))
    again = await workers.run(os.getpid)
    await workers.close()
    assert is_gone(again)


def test_one_worker_on_battery(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    for plugged, size in [(False, 1), (True, 8)]:
        monkeypatch.setattr(psutil, "sensors_battery", lambda plugged=plugged: SimpleNamespace(power_plugged=plugged))
        assert Workers().size == size


async def test_a_busy_worker_dies_with_its_parent():
    script = (
        "import asyncio, os, time; from peer.extraction.workers import Workers\n"
        "async def main():\n"
        "    workers = Workers(1)\n"
        "    pid = await workers.run(os.getpid)\n"
        "    asyncio.get_running_loop().call_later(0.05, print, pid)\n"
        "    await workers.run(time.sleep, 60)\n"
        "asyncio.run(main())"
    )
    with subprocess.Popen([sys.executable, "-uc", script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        parent.kill()
    await until(lambda: is_gone(pid))


async def test_a_worker_that_cannot_start_is_not_blamed_on_a_file(workers, saved, monkeypatch):
    monkeypatch.setattr(process, "_START", "raise SystemExit(1)")
    with pytest.raises(SpinaError, match="could not start"):
        await anext(workers.extract([saved("a.txt", "Text")]))
