"""What extraction costs: `python -m benchmarks.extraction`. Times are CPU seconds, workers included."""

import asyncio
import json
import os
import random
import tempfile
import time
import zipfile
from collections.abc import Callable
from email.message import EmailMessage
from pathlib import Path

from peer.extraction import extract
from peer.extraction.records import read_records
from peer.extraction.workers import Workers

_RANDOM = random.Random(0)
_WORDS = ["".join(_RANDOM.choices("etaoinshrdlucmfwypé", k=_RANDOM.randint(2, 9))) for _ in range(20_000)]


def prose(words: int) -> str:
    return " ".join(_RANDOM.choices(_WORDS, k=words))


def measure(name: str, work: Callable[[], object]) -> None:
    before, started = sum(os.times()[:4]), time.perf_counter()
    outcome = work()
    print(f"{name:<36}{sum(os.times()[:4]) - before:6.2f} s CPU {time.perf_counter() - started:6.2f} s wall  {outcome}")


async def through_workers(paths: list[Path]) -> int:
    workers = Workers()
    try:
        return sum([len(extraction.contents) async for _, extraction in workers.extract(paths)])
    finally:
        await workers.close()


def notes(folder: Path) -> None:
    paths = [folder / f"{number}.txt" for number in range(20_000)]
    for path in paths:
        path.write_text(prose(150), encoding="utf-8")
    measure("start a worker and read one note", lambda: asyncio.run(through_workers(paths[:1])))
    measure("20,000 notes of 1 kB, in workers", lambda: asyncio.run(through_workers(paths)))


def records(folder: Path) -> None:
    path = folder / "catalogue.jsonl"
    with path.open("w", encoding="utf-8") as stream:
        for number in range(200_000):
            print(json.dumps({"_id": str(number), "title": prose(6), "text": prose(60)}), file=stream)
    measure("200,000 records of 66 words", lambda: sum(map(len, read_records(path))))


def mailbox(folder: Path) -> None:
    message = EmailMessage()
    message["Subject"], message["From"], message["Date"] = prose(6), "a@example.org", "31 Jan 2024 10:00 +0000"
    message.set_content(prose(300))
    message.add_alternative(f"<p>{prose(300)}</p>", subtype="html")
    entry = b"From - Wed Jan 31 10:00:00 2024\nMessage-ID: <%d@example.org>\n%s\n"
    data = message.as_bytes()
    (path := folder / "mail.mbox").write_bytes(b"".join(entry % (number, data) for number in range(5000)))
    measure("a mailbox of 5,000 messages", lambda: len(extract(path).contents))


def page(folder: Path) -> None:
    markup = "".join(f"<div><p>{prose(40)} <a href='#'>{prose(3)}</a></p></div>" for _ in range(35_000))
    (path := folder / "long.html").write_text(markup, encoding="utf-8")
    measure("10 MB of HTML", lambda: len(extract(path).contents))


def bomb(folder: Path) -> None:
    path = folder / "bomb.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.txt", "w") as member:
        for _ in range(1024):
            member.write(b"a" * 2**20)
    measure("a ZIP that unpacks to 1 GB", lambda: extract(path).skipped[0].reason)


if __name__ == "__main__":
    for case in (notes, records, mailbox, page, bomb):
        with tempfile.TemporaryDirectory() as scratch:
            case(Path(scratch))
