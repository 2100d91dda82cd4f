import shutil
import stat
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from protocol.errors import BadInput, SpinaError
from protocol.invitations import Invitation
from spina.operations.backup import MANIFEST, back_up
from spina.operations.restore import restore
from storage.database import read_only
from storage.home import Home
from tests.harness import wait_for
from tests.harness.reading import counted, read

FILES = {
    f"{word}-{number}.txt": f"{word} tree {'leaf ' * number}" for word in ("alder", "birch") for number in range(3)
}


def moved(lab, node, backup):
    """The node's hardware is lost, and a new home takes its place."""
    node.kill()
    shutil.rmtree(node.home)
    successor = lab.node(f"new-{node.home.name}", node.role)
    assert "Restored" in successor.run("restore", backup).stdout
    return successor


def test_an_ultrapeer_and_a_peer_come_back_on_new_hardware(lab):
    hub = lab.ultrapeer()
    owner = lab.peer("owner", "--contribute", join=hub, shared=FILES, private={"diary.txt": "a marmot"})
    lab.ready()
    (owner.shared / "alder-0.txt").rename(owner.shared / "renamed.txt")
    wait_for(lambda: "renamed.txt" in owner.names("alder"))
    hits, open_invitation = owner.wait().search("tree", rank="text")["hits"], hub.invite()
    read(owner, "alder")
    owner.api.post("/api/contribute")
    backup = hub.run("backup", lab.folder).stdout.strip()

    hub = moved(lab, hub, backup).start("--listen", "127.0.0.1:0")
    assert (hub.wait().status()["members"], hub.status()["term"], counted(hub.home)) == (2, 2, (3, 1))
    owner.stop()
    owner.start("--ultrapeer", hub.status()["addresses"][0]).wait()
    # Only the root key can sign for a standby.
    standby = lab.peer("standby", join=hub, standby=True).wait()
    late = lab.node("late", "peer").run("peer", "--join", _readdressed(open_invitation, hub), check=False)
    assert "did not issue" in late.stderr

    read(owner, "birch")
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(lambda: [read(owner, "birch") for _ in range(20)])
        backup = back_up(Home(owner.home), lab.folder / "owner.zip")
        writing.result()
    owner.api.post("/api/contribute")
    owner = moved(lab, owner, backup).start().wait()
    owner.api.post("/api/contribute")
    assert counted(hub.home) == (6, 2)
    assert [hit["id"] for hit in standby.search("tree", rank="text")["hits"]] == [hit["id"] for hit in hits]
    assert owner.names("marmot") == ["diary.txt"]
    for path in (backup, owner.home / "key.pem", owner.home / "index.db", hub.home / "root-key.pem"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

    backup = back_up(Home(hub.home), lab.folder / "hub.zip")
    hub.kill()
    standby.wait(role="ultrapeer")
    # The ledger that a standby was writing is neither continued nor closed by its copy.
    restore(back_up(Home(standby.home), lab.folder / "standby.zip"), copy := Home(lab.folder / "copy"))
    for home, expected in ((standby.home, 1), (copy.path, 0)):
        with closing(read_only(home / "ledgers.db")) as ledgers:
            assert ledgers.execute("SELECT sum(mine), sum(closed) FROM ledgers").fetchone() == (expected, 0)
    hub = moved(lab, hub, backup).start("--listen", "127.0.0.1:0")
    hub.wait(peers=2)  # The standby has passed the new address on.
    standby.wait(role="peer")


def _readdressed(text, hub):
    invitation = Invitation.parse(text)
    invitation.addresses = hub.status()["addresses"]
    return invitation


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    (home.path / "mirrors").mkdir(parents=True)
    (tmp_path / "shared").mkdir()
    home.write("key.pem", bytes(range(256)) * 8)
    home.write("mirrors/copy", b"a colleague's file")
    home.write_json("peer.json", {"folders": [{"path": str(tmp_path / "shared"), "shared": True}]})
    return home


@pytest.mark.parametrize(
    ("place", "complaint"),
    [("shared", "is shared"), ("home", "inside the home"), ("thesis.zip", "not a backup"), ("no/such", "cannot back")],
)
def test_a_bad_place_for_a_backup_is_refused(home, tmp_path, place, complaint):
    (tmp_path / "thesis.zip").write_text("mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(SpinaError, match=complaint):
        back_up(home, tmp_path / place)
    assert set(tmp_path.rglob("*")) == before and (tmp_path / "thesis.zip").read_text() == "mine"


def test_restore_overwrites_nothing_and_leaves_nothing_of_a_bad_backup(home, tmp_path):
    backup, new = back_up(home, tmp_path / "good.zip"), Home(tmp_path / "new")
    with pytest.raises(BadInput, match="not empty"):
        restore(backup, home)
    whole, bad = backup.read_bytes(), tmp_path / "bad.zip"
    at = whole.index(b"key.pem") + 100
    for damaged in (b"", whole[:-30], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]):
        bad.write_bytes(damaged)
        with pytest.raises(BadInput, match="damaged"):
            restore(bad, new)
    with zipfile.ZipFile(bad, "w") as archive:
        archive.writestr(MANIFEST, '{"format": 99, "made": 0}')
    with pytest.raises(BadInput, match="newer"):
        restore(bad, new)
    restore(backup, new)
    assert {path.name for path in new.path.iterdir()} - {"lock"} == {"key.pem", "peer.json"}
