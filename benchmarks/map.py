"""Time and memory of `spina map` on generated logs, and the time of "where to next": python -m benchmarks.map"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import psutil

from peer.map.clicks import Click
from peer.map.clickstreams import Clickstreams
from peer.map.guide import Guide

SIZES = (1000, 10_000, 100_000)
_WORDS = 50_000
_CLICKS_PER_SUBJECT = 100


def generated(count: int, *, chinese: bool = False) -> list[Click]:
    """The hard case: every click has a text of its own, 60 words long, and subjects grow with the log."""
    random = np.random.default_rng(count)
    alphabet = [chr(0x4E00 + i) for i in range(3000)] if chinese else list("abcdefghijklmnopqrstuvwxyz")
    words = np.array(["".join(each) for each in np.array(alphabet)[random.integers(len(alphabet), size=(_WORDS, 7))]])
    words, space = (words.astype("U2"), "") if chinese else (words, " ")
    subjects = random.integers(_WORDS, size=(count // _CLICKS_PER_SUBJECT, 30))

    def clicks() -> Iterator[Click]:
        for session in range(count):
            subject, user = random.choice(subjects), f"u{session // 4}"
            for search in range(random.integers(1, 5)):
                query = " ".join(words[[subject[0], *random.choice(subject[1:10], 2)]])
                for step in range(random.integers(1, 4)):
                    text = space.join(words[np.r_[random.choice(subject, 20), random.zipf(1.2, 40) % _WORDS]])
                    moment = session * 86_400 + search * 200 + step * 30
                    yield Click(user, moment, query, f"d{session}-{search}-{step}", text)

    return list(islice(clicks(), count))


def measure(clicks: list[Click]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        log, page = Path(folder, "clicks.jsonl"), Path(folder, "map.html")
        with log.open("w", encoding="utf-8") as file:
            for click in clicks:
                record = {name: getattr(click, name) for name in ("user", "time", "query", "doc", "text")}
                print(json.dumps(record, ensure_ascii=False), file=file)
        started, memory, cpu = time.perf_counter(), 0, 0.0
        command = [sys.executable, "-m", "spina", "map", str(log), "--out", str(page)]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                memory, cpu = max(memory, process.memory_info().rss), sum(process.cpu_times()[:2])
            time.sleep(0.02)
        seconds = time.perf_counter() - started
        return f"{seconds:5.1f} s ({cpu:5.1f} s CPU), {memory / 1e6:4.0f} MB, page {page.stat().st_size / 1e6:.1f} MB"


def main() -> None:
    for chinese in (False, True):
        for size in SIZES:
            script = "Chinese" if chinese else "Latin"
            print(f"{size:>7,} clicks, {script:<7} {measure(generated(size, chinese=chinese))}", flush=True)
    history = generated(3000)
    started = time.process_time()
    guide = Guide(Clickstreams(history))
    prepared = time.process_time()
    for click in history[::30]:
        guide.suggest(click.query, 0, 5)
    each = (time.process_time() - prepared) / len(history[::30])
    print(f"where to next, on 3,000 clicks: {each * 1000:.1f} ms, and {prepared - started:.2f} s after a new click")


if __name__ == "__main__":
    main()
