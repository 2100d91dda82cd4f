import pytest

from tests.harness import files_holding, wait_for, write_files, write_records


@pytest.fixture
def network(lab):
    hub = lab.ultrapeer()
    big = "glacier " + "y" * 600_000
    papers = write_files(
        lab.folder / "papers", {"one.txt": "glacier moraine", "sub/big.txt": big, "x.txt": "glacier okapi"}
    )
    write_files(papers, {"deploy": "-----BEGIN PRIVATE KEY-----\nmadeupkeymadeupkeymadeupkey"})
    records = write_records(lab.folder / "r.jsonl", [{"_id": "r1", "text": "glacier record", "cost": "unindexedfield"}])
    owner = lab.peer("owner", "--mirror", papers, "--mirror", records, join=hub, private={"p.txt": "glacier hush"})
    colleague = lab.peer("colleague", join=hub, shared={"c.txt": "glacier tongue"})
    wait_for(lambda: "--hold-mirrors" in str(owner.status()["problems"]))
    assert not owner.status()["ready"]
    holder = lab.peer("holder", "--hold-mirrors", join=hub)
    lab.ready()
    return hub, owner, colleague, holder, papers


def away(owner, colleague):
    owner.stop()
    wait_for(
        lambda: not next(m for m in colleague.api.get("/api/members")["members"] if m["name"] == "owner")["online"]
    )
    return colleague.search("glacier", rank="text")


def test_a_mirror_stands_in_follows_changes_and_is_erased(network):
    hub, owner, colleague, holder, papers = network
    before = colleague.search("glacier", rank="text")["hits"]
    originals = [colleague.raw(hit["id"]) for hit in before]
    assert (len(before), hub.status()["network_documents"]) == (5, 6)
    reply = away(owner, colleague)
    assert reply["hits"] == before and reply["network"]["complete"]
    assert [colleague.raw(hit["id"]) for hit in before] == originals
    assert not [word for word in ("hush", "unindexedfield", "madeupkey") if files_holding(holder.home, word)]

    big = max(holder.home.glob("mirrors/*/files/*"), key=lambda path: path.stat().st_size)
    copied = big.stat().st_mtime_ns
    (papers / "one.txt").write_text("glacier crevasse")
    (papers / "x.txt").unlink()
    owner.start().wait()
    assert big.stat().st_mtime_ns == copied and not files_holding(holder.home, "okapi")
    write_files(extra := papers.with_name("extra"), {"e.txt": "glacier extra"})
    owner.api.post("/api/folders", {"path": str(extra), "shared": True})
    reply = away(owner.wait(), colleague)
    assert reply["network"]["offline"] == ["owner"] and colleague.names("crevasse") == ["one.txt"]

    # The folder is unshared while the holder is off, and the owner is off again when the holder comes back.
    holder.stop()
    owner.start().wait()
    owner.run("folders", "unshare", papers)
    away(owner, colleague)
    holder.start().wait()
    assert not files_holding(holder.home, "crevasse")
    assert sorted(colleague.names("glacier")) == ["c.txt", "r1"]

    hub.run("members", "revoke", "owner")
    wait_for(lambda: not list(holder.home.glob("mirrors/*")), "the revoked owner's mirror to be erased")
    assert colleague.names("glacier") == ["c.txt"]


def test_a_transfer_resumes_and_a_quota_holds(network, lab):
    _, owner, colleague, holder, papers = network
    # A mirror that ends and begins again does not cost the holder its connection.
    for path in (papers, lab.folder / "r.jsonl"):
        owner.api.post("/api/folders", {"path": str(path), "shared": True})
    wait_for(lambda: not list(holder.home.glob("mirrors/*")))
    for path in (papers, write_records(lab.folder / "empty.jsonl", [])):
        owner.api.post("/api/folders", {"path": str(path), "mirror": True})
    assert owner.wait() and "Not connected" not in holder.log.read_text()
    holder.stop()
    big = max(holder.home.glob("mirrors/*/files/*"), key=lambda path: path.stat().st_size)
    whole = big.read_bytes()
    # As after a kill in mid-transfer, but marked, so that fetching it again from the start would show.
    big.write_bytes(b"G" + whole[1:300_000])
    for database in holder.home.glob("mirrors/*/index.db*"):
        database.unlink()
    holder.start()
    wait_for(lambda: big.read_bytes() == b"G" + whole[1:], "the rest of the file")

    holder.stop()
    holder.start("--mirror-quota", "0.0001").wait()
    assert not list(holder.home.glob("mirrors/*"))
    assert away(owner, colleague)["network"]["offline"] == ["owner"]
    assert "--mirror-quota" in wait_for(
        lambda: "".join((owner if owner.process.poll() is None else owner.start()).status()["problems"])
    )
