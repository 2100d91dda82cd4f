import csv
import os
import random
import shutil
import struct
import subprocess
import sys
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.extraction import extract, kinds, limits, reading
from peer.extraction.cleaning import clean, real_title
from peer.text.words import phrase_of


def test_importing_loads_no_format_library():
    code = "import sys, peer.extraction.workers, peer.extraction.records; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pypdfium2", "python_calamine", "selectolax", "striprtf", "xberg", "chardet", "numpy"} & set(loaded)


def test_the_phrase_of_each_sample_is_found(shared_data):
    with (shared_data / "files.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    missed = set()
    for row in (row for row in rows if not row["phrase"].startswith("NONE")):
        contents = extract(shared_data / "files" / row["file"]).contents
        texts = [text for content in contents for text in (content.title, *(page.text for page in content.pages))]
        if not any(f" {' '.join(phrase_of(row['phrase']))} " in f" {' '.join(phrase_of(text))} " for text in texts):
            missed.add(row["file"])
    assert missed == (set() if find_spec("xberg") else {"legacy.doc", "outlook.msg"})


@pytest.mark.parametrize("kind", ["pdf", "docx", "xlsx"])
def test_locked_samples_say_so(shared_data, kind):
    extraction = extract(shared_data / "files" / f"password-needed.{kind}")
    assert ([skip.reason for skip in extraction.skipped], extraction.contents) == (["password"], [])


@pytest.mark.skipif(not shutil.which("tesseract"), reason="tesseract is not installed")
def test_a_scanned_sample_is_read(shared_data):
    assert "Happy New Year" in extract(shared_data / "files" / "image-only.pdf").contents[0].pages[0].text


@pytest.mark.parametrize("kind", sorted({*kinds.READERS, *kinds.CONTAINERS} - kinds.MEDIA))
def test_nonsense_under_any_extension_is_listed_with_advice(saved, kind):
    extraction = extract(saved(f"a.{kind}", b"\x89\0\1\2" + random.Random(0).randbytes(2000)))
    assert extraction.contents == []
    assert extraction.skipped and all(skip.advice and skip.detail for skip in extraction.skipped)


def test_what_cannot_be_opened(tmp_path, saved, reasons, monkeypatch):
    assert extract(tmp_path / "gone.txt").skipped[0].reason == "unavailable"
    assert extract(tmp_path).skipped[0].reason == "unsupported"
    assert reasons("empty.pdf", b"") == reasons("blank.txt", " \n") == [("", "no text")]

    def refuse(path, *_, **__):
        raise PermissionError(13, "Permission denied", path)

    # The tests may run as root, who can read anything.
    monkeypatch.setattr(reading, "open", refuse, raising=False)
    assert reasons("a.txt", "secret") == [("", "no permission")]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.txt")
    assert extract(tmp_path / "pipe.txt").skipped[0].reason == "unsupported"


def test_huge_files_are_judged_by_their_start(saved):
    for name, start, reason in [("disk.img", b"\x1aE\xdf\xa3", "unsupported"), ("log.txt", b"a " * 4096, "too large")]:
        os.truncate(path := saved(name, start), limits.PLAIN + 1)
        assert [skip.reason for skip in extract(path).skipped] == [reason]


@pytest.mark.parametrize("name", ["film.mkv", "photo.JPG", "song.mp3"])
def test_photographs_and_films_are_no_failures(reasons, name):
    assert reasons(name, b"\xff\xd8\xff\xc0\0\x11\x08" + struct.pack(">HH", 3000, 4000)) == []


def test_the_bytes_overrule_a_wrong_name(only, pdf):
    assert only("download", pdf([["Hello"]])).type == "pdf"
    assert only("letter.doc", r"{\rtf1 Hello}").type == "rtf"
    assert only("export.xls", "<table><tr><td>a</td><td>b</td></tr></table>").pages[0].text == "a\tb"
    assert only("graph.dot", "digraph {}").type == "txt"
    assert only("1700.M1P2.host:2,S", "From: a@example.org\nMessage-ID: <1>\nSubject: Hi\n\nHello").title == "Hi"
    assert only("Main.PY", "print(1)").type == "py"


@given(st.text(st.characters(codec=None) | st.sampled_from("\0\r\x1b\x92\ud800\ufeff")))
def test_clean_text_is_valid_and_keeps_its_letters(text):
    cleaned = clean(text)
    assert not set(cleaned.encode()) & {0, 13, 27}
    assert clean(cleaned) == cleaned
    assert "\x1b[" in text or sum(map(str.isalpha, cleaned)) >= sum(map(str.isalpha, text))


def test_titles_that_programs_make_up_are_dropped():
    for junk in ("Microsoft Word - x.doc", "untitled", "PowerPoint Presentation", "report.pdf", "Document1", " - "):
        assert real_title(junk) == ""
    for title in ("Document retrieval", "Microsoft and the web", "Untitled no more", "1984", "Node.js"):
        assert real_title(title) == title
