import gzip
import struct
import tarfile
import tracemalloc
from io import BytesIO

import pytest

from peer.extraction import extract, limits, original
from protocol.errors import NotFound


def texts(extraction):
    return {content.key: "".join(page.text for page in content.pages) for content in extraction.contents}


def tarred(members):
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w:gz", compresslevel=1) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, BytesIO(data))
    return packed.getvalue()


def test_each_member_is_a_document_that_can_be_taken_out(saved, zipped, pdf):
    inner = tarred({"./deep/b.pdf": (report := pdf([["Deep"]])), "c.txt.gz": gzip.compress(b"Squeezed")})
    members = {"d/": "", "d/a.txt": "Top", "in.tar.gz": inner, "p.bin": b"\xff\xd8\0"}
    members |= dict.fromkeys(("d/.env", "prod.env", "keys/id_rsa", "node_modules/x/y.js"), "SECRET=1")
    extraction = extract(path := saved("a.zip", zipped(members)))
    assert texts(extraction) == {
        "d/a.txt": "Top",
        "in.tar.gz/deep/b.pdf": "Deep",
        "in.tar.gz/c.txt.gz": "Squeezed",
        "p.bin": "",
    }
    assert [content.type for content in extraction.contents] == ["txt", "pdf", "txt", "bin"]
    assert [(skip.key, skip.reason) for skip in extraction.skipped] == [("p.bin", "unsupported")]
    assert (original(path, "in.tar.gz/deep/b.pdf"), original(path, "d/a.txt")) == (report, b"Top")
    for key in ("d/.env", "prod.env", "../a.zip", "in.tar.gz/none"):
        with pytest.raises(NotFound):
            original(path, key)


def test_a_locked_member_is_found_by_name(saved, zipped):
    data = bytearray(zipped({"a.txt": "Locked", "b.txt": "Open"}))
    data[data.index(b"PK\1\2") + 8] |= 1
    extraction = extract(path := saved("a.zip", data))
    assert texts(extraction) == {"a.txt": "", "b.txt": "Open"}
    assert [(skip.key, skip.reason) for skip in extraction.skipped] == [("a.txt", "password")]
    with pytest.raises(NotFound, match="password"):
        original(path, "a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "cp866"])
def test_names_in_an_undeclared_encoding(saved, zipped, encoding):
    name = "Договор аренды помещения.txt"
    blank = "x" * len(name.encode(encoding))
    data = zipped({blank: "Text"}).replace(blank.encode(), name.encode(encoding))
    assert texts(extract(saved("a.zip", data))) == {name: "Text"}


def test_bombs_are_refused_in_little_memory(saved, zipped, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", limits.MB)
    filler = b"a" * 32 * limits.MB
    bomb = zipped({"a.txt": filler})
    liar = bomb.replace(struct.pack("<I", len(filler)), struct.pack("<I", 50_000))
    cases = {
        "flat.zip": (bomb, "too large"),
        "office.docx": (bomb, "too large"),
        "nested.zip": (zipped({f"{number}.zip": bomb for number in range(3)}), "too large"),
        "single.gz": (gzip.compress(filler), "too large"),
        "liar.zip": (liar, "damaged"),
    }
    for name, (data, reason) in cases.items():
        path = saved(name, data)
        tracemalloc.start()
        extraction = extract(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert {skip.reason for skip in extraction.skipped} == {reason}, name
        assert not any(texts(extraction).values()), name
        assert peak < len(filler) / 2, name


def test_nesting_ends(saved, zipped):
    data = zipped({"a.txt": "Core"})
    for _ in range(limits.NESTING - 1):
        data = zipped({"z.zip": data})
    assert list(texts(extract(saved("a.zip", data))).values()) == ["Core"]
    assert [skip.reason for skip in extract(saved("b.zip", zipped({"z.zip": data}))).skipped] == ["too large"]


def test_too_much_text_is_said(saved, zipped, monkeypatch):
    monkeypatch.setattr(limits, "TEXT", 10)
    extraction = extract(saved("a.zip", zipped({"a.txt": "123456", "b.txt": "123456"})))
    assert (list(texts(extraction)), [skip.reason for skip in extraction.skipped]) == (["a.txt"], ["too large"])
