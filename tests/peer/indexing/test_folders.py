import asyncio
import os
import shutil
import sqlite3
import unicodedata
from contextlib import closing

import pytest

from peer.extraction.workers import Workers
from peer.indexing.indexer import Indexer
from peer.indexing.reading import read_files
from peer.indexing.walking import FORBIDDEN, Walk
from peer.settings import Folder
from protocol.errors import NotFound
from storage.home import Home
from storage.index.index import Index
from storage.index.shelf import SHARED
from tests.harness import wait_for, write_files, write_records

KEY = "-----BEGIN PRIVATE KEY-----\nMC4CAQAwBQYDK2VwBCIEIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n"


@pytest.fixture(scope="module")
def peer(module_lab):
    return module_lab.peer("lone", shared={"anchor.txt": "anchor"}).wait()


def only_hit(peer, query, name):
    wait_for(lambda: peer.names(query) == [name], lambda: f"{query} to find {name}, not {peer.names(query)}")
    return peer.wait().search(query)["hits"][0]


def rows(peer):
    with closing(sqlite3.connect(f"file:{peer.home}/index.db?mode=ro", uri=True)) as index:
        return index.execute("SELECT row, id FROM documents").fetchall()


def test_edits_renames_and_moves_keep_a_documents_id(peer):
    write_files(peer.shared, {"draft.txt": "heron first"})
    id = only_hit(peer, "heron", "draft.txt")["id"]
    write_files(peer.shared, {"draft.txt.tmp": "heron second"})
    (peer.shared / "draft.txt.tmp").replace(peer.shared / "draft.txt")
    assert only_hit(peer, '"heron second"', "draft.txt")["id"] == id and not peer.names('"heron first"')
    (peer.shared / "old").mkdir()
    (peer.shared / "draft.txt").rename(peer.shared / "old" / "FinalReport2031.txt")
    assert only_hit(peer, "final report", "old/FinalReport2031.txt")["id"] == id and not peer.names("draft")
    (peer.shared / "old").rename(peer.shared / "new")
    assert only_hit(peer, "heron in:new", "new/FinalReport2031.txt")["id"] == id
    assert peer.raw(id) == b"heron second"
    (peer.shared / "new" / "FinalReport2031.txt").rename(peer.shared / "new" / "FinalReport2031.txt~")
    wait_for(lambda: not peer.names("heron"))
    write_files(peer.shared, {"new/FinalReport2031.txt": "heron third"})
    assert only_hit(peer, "heron", "new/FinalReport2031.txt")["id"] == id
    shutil.rmtree(peer.shared / "new")
    wait_for(lambda: not peer.names("heron"))


def test_another_file_of_the_same_size_and_time_is_read(peer, tmp_path):
    for name, text in (("one.txt", "snipe"), ("one.txt", "twite"), ("two.txt", "eider")):
        os.utime(write_files(tmp_path, {name: text}) / name, (1e9, 1e9))
        (peer.shared / "one.txt").unlink(missing_ok=True)
        (tmp_path / name).rename(peer.shared / name)
        only_hit(peer, text, name)


def test_odd_names_are_indexed_and_downloaded_intact(peer):
    names = [unicodedata.normalize(form, "é.txt") for form in ("NFC", "NFD")] + [
        os.fsdecode(b"caf\xe9.txt"),
        'a"\n.txt',
    ]
    files = {name: f"ibis {number}" for number, name in enumerate(names)}
    write_files(peer.shared, files)
    wait_for(lambda: len(peer.names("ibis")) == 4)
    assert sorted(peer.raw(hit["id"]).decode() for hit in peer.search("ibis")["hits"]) == list(files.values())


def test_links_are_neither_indexed_nor_served(peer, tmp_path):
    write_files(tmp_path, {"outside.txt": "egret outside"})
    (peer.shared / "loop").symlink_to(peer.shared)
    (peer.shared / "out").symlink_to(tmp_path)
    (peer.shared / "link.txt").symlink_to(tmp_path / "outside.txt")
    write_files(peer.shared, {"real.txt": "egret inside"})
    hit = only_hit(peer, "egret", "real.txt")
    (peer.shared / "link.txt").replace(peer.shared / "real.txt")
    with pytest.raises(NotFound):
        peer.raw(hit["id"])
    for link in ("loop", "out", "real.txt"):
        (peer.shared / link).unlink()


def test_secrets_and_clutter_are_left_out_and_an_ignore_file_has_the_last_word(peer):
    left_out = [
        ".env",
        ".git/config",
        "id_rsa",
        "site.PEM",
        "~$report.docx",
        "home/api-token",
        "home/key.pem",
        "home/x",
    ]
    folder = write_files(peer.shared / "code", dict.fromkeys(left_out, "stork") | {"notes.txt": f"stork\n{KEY}"})
    write_files(folder, {"build/log.txt": "stork log"})
    only_hit(peer, "stork", "code/build/log.txt")
    (folder / ".spinaignore").write_text("build/\r\n!.env\r\n", encoding="utf-16")
    only_hit(peer, "stork", "code/.env")


def test_what_cannot_be_read_is_found_by_name_and_listed_with_its_reason(peer):
    write_files(peer.shared, {"cut-short.pdf": b"%PDF-1.7\n1 0 obj", ".Holiday Plan.docx.icloud": b"bplist"})
    only_hit(peer, "short", "cut-short.pdf")
    only_hit(peer, "holiday", "Holiday Plan.docx")
    reasons = {skip["name"]: skip["reason"] for skip in peer.status()["skipped"]}
    assert (reasons["cut-short.pdf"], reasons["Holiday Plan.docx"]) == ("damaged", "in the cloud")
    assert "cut-short.pdf: damaged" in peer.run("status").stdout


def test_a_file_that_may_not_be_read_counts_as_changed_once_it_may(tmp_path, monkeypatch):
    folder = Folder(str(write_files(tmp_path, {"a.txt": "text"})))
    assert [found.size for found in Walk(folder, [folder]).run().found.values()] == [4]
    monkeypatch.setattr(os, "access", lambda *_: False)  # Root may read anything.
    assert [found.size for found in Walk(folder, [folder]).run().found.values()] == [FORBIDDEN]


def test_an_unplugged_drive_keeps_its_index(peer, tmp_path):
    drive = write_files(tmp_path / "drive", {"a.txt": "crane one", "b.txt": "crane two"})
    peer.run("folders", "add", drive)
    hits = peer.wait().search("crane")["hits"]
    drive.rename(tmp_path / "away")
    for step in (lambda: None, drive.mkdir):
        step()
        assert not peer.api.post("/api/folders/rescan")["folders"][-1]["available"]
        assert peer.search("crane")["hits"] == hits
    (tmp_path / "away").replace(drive)
    write_files(drive, {"c.txt": "crane three"})
    wait_for(lambda: len(peer.names("crane")) == 3 and peer.status()["folders"][-1]["available"])
    assert sorted(path.name for path in drive.iterdir()) == ["a.txt", "b.txt", "c.txt"]


def test_deleted_files_are_kept_from_members_and_an_unplugged_drives_are_not(peer, tmp_path):
    def shared():
        peer.api.post("/api/folders/rescan")
        return {hit["id"]: not hit["private"] for hit in peer.wait().search("avocet")["hits"]}

    folder = write_files(tmp_path / "papers", files := {"a.txt": "avocet one", "b.txt": "avocet two"})
    peer.api.post("/api/folders", {"path": str(folder), "shared": True})
    before = shared()
    assert list(before.values()) == [True, True]
    folder.rename(tmp_path / "trash")
    assert shared() == dict.fromkeys(before, False) and "members cannot" in str(peer.status()["folders"][-1])
    write_files(folder, files)
    assert shared() == before

    # As after a start without the drive: the folder's mount point is a bare folder now.
    peer.stop()
    shutil.rmtree(folder)
    Home(peer.home).write_json("drives.json", {str(folder): str(tmp_path)})
    peer.start("--share", folder).wait()
    assert shared() == before and "unplugged" in str(peer.status()["folders"][-1])


def test_the_commands_change_only_what_they_say(peer, tmp_path):
    def inner():
        return next(folder for folder in peer.status()["folders"] if folder["path"] == str(papers))

    papers = write_files(tmp_path / "papers", {})
    peer.api.post("/api/folders", {"path": str(papers), "mirror": True})
    assert "unshare" in peer.run("folders", "add", papers, check=False).stderr
    peer.run("folders", "share", papers, "--address", "smb://nas/papers")
    assert inner()["mirror"]
    peer.run("folders", "unshare", tmp_path)
    assert not inner()["shared"] and str(tmp_path) not in [folder["path"] for folder in peer.status()["folders"]]


def test_a_folder_whose_name_is_not_utf_8_can_be_unshared(lab, tmp_path):
    folder = write_files(tmp_path / os.fsdecode(b"caf\xe9"), {"a.txt": "avocet"})
    peer = lab.peer("odd", "--share", folder).wait()
    peer.run("folders", "unshare", folder)
    assert peer.wait().search("avocet")["hits"][0]["private"]


def test_a_new_export_updates_records_by_id(peer, tmp_path):
    export = write_records(
        tmp_path / "export.jsonl", [{"_id": "a", "text": "plover old"}, {"_id": "b", "text": "plover"}]
    )
    peer.api.post("/api/folders", {"path": str(export)})
    id = only_hit(peer, "+plover +old", "a")["id"]
    record = {
        "_id": "a",
        "title": "New",
        "text": "plover",
        "author": "Anon",
        "date": "1887",
        "url": "https://example.org/a",
    }
    write_records(export, [{"_id": "a", "text": "superseded"}, record])
    hit = only_hit(peer, "plover", "a")
    assert (hit["id"], hit["title"], hit["author"], hit["url"]) == (id, "New", "Anon", record["url"])
    assert not peer.names("superseded") and "1887-01-01" in peer.run("search", "plover").stdout


def test_a_restart_reads_nothing_again_and_a_new_language_rebuilds_from_stored_text(lab):
    peer = lab.peer("de", private={"v.txt": "Mit den Verträgen ist alles in Ordnung."}).wait()
    before, file = rows(peer), peer.private / "v.txt"
    assert not peer.names("Verträge") or not peer.names("Vertrag")
    peer.stop()
    # The same size and time but other text, so reading it again would show.
    status = file.stat()
    file.write_text("x" * status.st_size)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert rows(peer.start().wait()) == before
    peer.stop()
    assert peer.start("--languages", "en,German").wait().names("Vertrag") == ["v.txt"]


def test_a_timed_rescan_finds_what_no_event_announced(lab, tmp_path):
    peer = lab.peer("quiet", "--rescan", "0.2", private={"a.txt": "first"}).wait()
    # A change made through another name of the file raises no event in this folder.
    os.link(peer.private / "a.txt", tmp_path / "other-name")
    (tmp_path / "other-name").write_text("second thoughts")
    only_hit(peer, "thoughts", "a.txt")


def test_the_sample_files_are_found_by_their_phrases(lab, shared_data):
    peer = lab.peer("samples", shared_data / "files")
    samples = [line.split("\t")[:2] for line in (shared_data / "files.tsv").read_text().splitlines()[1:]]
    reasons = {skip["name"]: skip["reason"] for skip in peer.wait().status()["skipped"]}
    for name, phrase in samples:
        if not phrase.startswith("NONE"):
            places = [place for hit in peer.search(f'"{phrase}"')["hits"] for place in hit["locations"]]
            assert name in [place["name"].partition("/")[0] for place in places], phrase
        elif name.startswith("password"):
            assert reasons[name] == "password"
        else:
            assert reasons.get(name) == (None if shutil.which("tesseract") else "no text")


@pytest.fixture
async def stalled(tmp_path, monkeypatch):
    """An indexer of one shared folder, whose passes plan freely but read nothing until `go` is set."""
    home, go = Home(write_files(tmp_path / "home", {})), asyncio.Event()
    folder = write_files(tmp_path / "shared", {"a.txt": "first"})

    async def read_when_told(*arguments):
        await go.wait()
        await read_files(*arguments)

    async def until(condition):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(0.01)

    monkeypatch.setattr("peer.indexing.indexer.read_files", read_when_told)
    index, workers = await Index.open(home.path), Workers()
    indexer = Indexer(index, workers, home, lambda: None)
    await indexer.configure([Folder(str(folder), shared=True)], ("en",))
    await until(lambda: indexer.progress.files_total)
    yield indexer, index, folder, go, until
    await indexer.close()
    await workers.close()
    await index.close()


async def test_a_file_that_is_ignored_in_the_middle_of_a_scan_is_never_shared(stalled):
    indexer, index, folder, go, until = stalled
    (folder / ".spinaignore").write_text("a.txt")
    await indexer.scan([str(folder)])
    go.set()
    await until(lambda: indexer.ready)
    assert not index.shelf(SHARED).version


async def test_overlapping_passes_never_give_one_path_two_documents(stalled):
    indexer, index, folder, go, until = stalled
    go.set()
    await until(lambda: indexer.ready)
    (folder / "a.txt").rename(folder / "b.txt")
    await indexer.scan()
    await until(lambda: indexer.ready)
    go.clear()
    # The id of this path went with the file that was renamed, so each plan makes up a new one.
    write_files(folder, {"a.txt": "second"})
    scans = [asyncio.create_task(indexer.scan()) for _ in range(2)]
    await asyncio.wait(scans, timeout=5, return_when=asyncio.FIRST_COMPLETED)
    go.set()
    await until(lambda: indexer.ready)
    assert index.shelf(SHARED).documents == 2


async def test_two_files_that_come_back_never_get_one_id(stalled):
    indexer, index, folder, go, until = stalled
    go.set()
    for change in (lambda: (folder / "a.txt").rename(folder / "b.txt"), (folder / "b.txt").unlink):
        await until(lambda: indexer.ready)
        change()
        write_files(folder, {"anchor.txt": "anchor"})
        await indexer.scan()
    await until(lambda: indexer.ready)
    write_files(folder, {"a.txt": "second", "b.txt": "the third"})
    await indexer.scan()
    await until(lambda: indexer.ready)
    assert index.shelf(SHARED).documents == 3
