import time

import pytest

from protocol.errors import Unreachable
from tests.harness import wait_for, write_files
from tests.harness.namespaces import Switch
from tests.harness.reading import counted, read

WORDS = ["alder", "birch", "cedar", "damson", "elder"]
FILES = {f"{word}-{number}.txt": f"{word} tree {'leaf ' * number}" for word in WORDS for number in range(3)}


@pytest.fixture
def switch():
    with Switch() as switch:
        yield switch


def test_a_silent_partition_fails_over_and_heals_with_every_contribution_counted_once(switch, lab):
    hub = switch.node(lab, "hub", "ultrapeer")
    hub.start("--listen", f"{hub.host.address}:7477")
    near, standby, far = (switch.node(lab, name, "peer") for name in ("near", "standby", "far"))
    flags = "--no-browser", "--contribute", "--join"
    near.start(*flags, hub.invite())
    standby.start(*flags, hub.invite("standby"), "--standby", f"{standby.host.address}:7477")
    far.start(*flags, hub.invite(), "--share", write_files(lab.folder / "shared", FILES))
    lab.ready()
    expected = standby.names("tree")
    read(far, "alder")
    far.api.post("/api/contribute")
    read(near, "birch")
    read(far, "cedar")

    switch.partition(hub.host, near.host)
    cut = time.monotonic()
    with pytest.raises(Unreachable):
        far.api.post("/api/contribute")

    def complete():
        reply = standby.search("tree", rank="text")
        return reply["network"]["complete"] and [hit["name"] for hit in reply["hits"]] == expected

    wait_for(complete, "complete searches")
    print(f"complete searches were back after {(seconds := time.monotonic() - cut):.1f} s")
    assert seconds < 20
    assert hub.status()["role"] == standby.status()["role"] == "ultrapeer"
    read(standby, "damson")
    for peer in (near, standby, far):
        peer.api.post("/api/contribute")
    # Each reading is of three hits, one of them opened. So far each side knows only its own, and the first.
    assert (counted(hub.home), counted(standby.home)) == ((6, 2), (9, 3))

    switch.heal()
    standby.wait(role="peer", ready=True)
    hub.wait(role="ultrapeer", peers=3)
    lab.ready()
    assert near.names("tree") == expected
    read(near, "elder")
    for peer in (near, standby, far):
        peer.api.post("/api/contribute")
    wait_for(lambda: counted(hub.home) == counted(standby.home), "the ledgers to agree")
    assert counted(hub.home) == (15, 5)
