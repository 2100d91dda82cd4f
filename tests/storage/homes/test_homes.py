"""What an earlier version stored opens whole. The indexed folders are absent, so all of it comes from the homes."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.storage.homes.make import observed, observed_of_ultrapeer

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_stored_homes_open_whole(lab, archive):
    with tarfile.open(archive) as homes:
        homes.extractall(lab.folder, filter="data")
    expected = json.loads((lab.folder / "expected.json").read_text())
    hub, peer = lab.node("hub", "ultrapeer").start("--listen", "127.0.0.1:0"), lab.node("desk", "peer")
    assert observed_of_ultrapeer(hub) == expected["ultrapeer"]

    # The stored address is a port that something else may have by now.
    notice = json.loads((peer.home / "network.json").read_text())
    (peer.home / "network.json").write_text(json.dumps(notice | {"addresses": hub.status()["addresses"]}))
    assert observed(peer.start().wait(indexing=None)) == expected["peer"]
    assert lab.peer("new", join=hub).wait().status()["connected"]
