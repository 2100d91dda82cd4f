import subprocess
from contextlib import suppress

import pytest

from protocol.errors import SpinaError
from spina.operations.doctor import examine
from storage.home import Home
from tests.harness import wait_for, write_files
from tests.harness.namespaces import require_namespaces
from tests.harness.reading import counted, read

FILES = {
    f"{word}-{number}.txt": f"{word} tree {'leaf ' * number}" for word in ("alder", "birch") for number in range(3)
}


class SmallDisk:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m,mode=700", "small", folder], check=True)

    def fill(self):
        with suppress(OSError), (self.folder / "ballast").open("ab", buffering=0) as ballast:
            for _ in range(4096):
                ballast.write(bytes(4096))

    def free(self):
        (self.folder / "ballast").unlink()


@pytest.fixture
def disks(tmp_path):
    require_namespaces("mount")
    disks = [SmallDisk(tmp_path / f"{name}-home") for name in ("hub", "peer")]
    yield disks
    for disk in disks:
        subprocess.run(["umount", "--lazy", disk.folder], check=True)


def one_line_about_space(done):
    return done.returncode == 1 and done.stderr.count("\n") == 1 and "space" in done.stderr


def sound(node):
    return {finding.level for finding in examine(Home(node.home)) if finding.subject == "databases"} == {"ok"}


def test_a_full_disk_gives_clear_errors_and_damages_nothing(disks, lab):
    hub_disk, peer_disk = disks
    hub = lab.ultrapeer()
    peer = lab.peer("peer", "--contribute", "--rescan", "0.3", join=hub, shared=FILES)
    lab.ready()
    expected = read(peer, "alder")
    peer.api.post("/api/contribute")

    hub_disk.fill()
    read(peer, "birch")
    with pytest.raises(SpinaError, match="space"):
        peer.api.post("/api/contribute")
    assert one_line_about_space(hub.run("invite", check=False))
    assert one_line_about_space(peer.run("backup", hub.home, check=False))
    assert peer.search("alder")["network"]["complete"]
    hub.kill()
    hub_disk.fill()
    assert one_line_about_space(hub.run("ultrapeer", check=False))
    hub_disk.free()
    hub.start().wait(peers=1)
    peer.wait().api.post("/api/contribute")
    assert counted(hub.home) == (6, 2) and sound(hub)

    peer_disk.fill()
    write_files(peer.shared, {"cedar.txt": "cedar " * 50_000})
    assert "space" in wait_for(lambda: peer.status()["problems"], "the problem to be reported")[0]
    with pytest.raises(SpinaError, match="space"):
        for _ in range(2000):  # The log of a database may have room left.
            read(peer, "alder")
    with pytest.raises(SpinaError, match="space"):
        peer.api.post("/api/settings", {"scope": "network"})
    assert peer.names("alder") == expected
    peer.run("backup", lab.folder)
    peer_disk.free()
    wait_for(lambda: peer.names("cedar") == ["cedar.txt"], "indexing to resume unaided")
    peer.wait().kill()
    peer_disk.fill()
    assert one_line_about_space(peer.run("peer", check=False))
    peer_disk.free()
    assert peer.start().wait().names("cedar") == ["cedar.txt"] and sound(peer)
