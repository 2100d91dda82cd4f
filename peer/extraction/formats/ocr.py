"""Reads pictures of text with the `tesseract` program, where it is installed."""

import os
import shutil
import subprocess
from functools import cache
from itertools import groupby
from statistics import fmean

from peer.extraction import limits
from peer.extraction.result import Unreadable
from peer.extraction.worker import report_progress

_MOST_LANGUAGES = 4
_LEAST_CONFIDENCE = 40
_WORD_LEVEL = "5"


def recognise(image: bytes, *options: str) -> str:
    """One line of text per line of print, and a blank line between paragraphs."""
    if not (program := shutil.which("tesseract")):
        raise Unreadable("no text", "it is a scan", "Install tesseract to have scans read.")
    report_progress()
    # Mode 1 also turns a page that was scanned sideways or upside down.
    table = _run(
        program,
        "stdin",
        "stdout",
        "-l",
        _languages(program),
        "--psm",
        "1",
        *options,
        "-c",
        "tessedit_create_tsv=1",
        image=image,
    )
    words = [row for line in table.splitlines() if (row := line.split("\t"))[0] == _WORD_LEVEL and row[-1].strip()]
    blocks = []
    for _, group in groupby(words, lambda word: word[1:4]):
        paragraph = list(group)
        # What tesseract sees in a photograph, it is unsure of.
        if fmean(float(word[10]) for word in paragraph) >= _LEAST_CONFIDENCE:
            lines = groupby(paragraph, lambda word: word[4])
            blocks.append("\n".join(" ".join(word[11] for word in line) for _, line in lines))
    return "\n\n".join(blocks)


@cache
def _languages(program: str) -> str:
    """Each language slows reading down, so where a whole collection is installed only English is used."""
    installed = [name for name in _run(program, "--list-langs").splitlines()[1:] if name not in ("osd", "snum", "equ")]
    return os.environ.get("SPINA_OCR_LANGUAGES") or (
        "+".join(installed) if len(installed) <= _MOST_LANGUAGES else "eng"
    )


def _run(*command: str, image: bytes = b"") -> str:
    try:
        done = subprocess.run(command, input=image, capture_output=True, timeout=0.9 * limits.SECONDS, check=False)
    except subprocess.TimeoutExpired as error:
        raise Unreadable("timed out", "tesseract did not finish") from error
    if done.returncode:
        complaint = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise Unreadable("no text", f"tesseract failed: {complaint}", "Check tesseract and its language data.")
    return done.stdout.decode(errors="replace")
