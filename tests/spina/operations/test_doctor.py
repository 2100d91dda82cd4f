import json
import os
import re
import subprocess
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from spina.operations.backup import back_up
from spina.operations.doctor import examine
from storage.home import Home
from tests.harness import SPINA


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    peer = module_lab.peer("peer", join=hub, shared={"a.txt": "a marmot"})
    module_lab.ready()
    return hub, peer


def troubles(node):
    return {f.subject: f"{f.level}: {f.text}" for f in examine(Home(node.home)) if f.level != "ok"}


def test_metrics_and_health_need_no_token_and_hold_no_query(network):
    hub, peer = network

    def fetch(path):
        return build_opener(ProxyHandler({})).open(hub.api.url + path).read().decode()

    def readings():
        lines = [line for line in fetch("/metrics").splitlines() if not re.fullmatch(r"# (TYPE|HELP) \w+ .+", line)]
        samples = [re.fullmatch(r'(spina_\w+(?:\{le="[^"]+"\})?) (\S+)', line).groups() for line in lines]
        return {name: float(value) for name, value in samples}

    assert json.loads(fetch("/healthz")) == {"leading": True}
    before = readings()
    assert peer.names("marmot") == ["a.txt"]
    after = readings()
    assert (after["spina_peers"], after["spina_documents"]) == (1, 1)
    for name in ("spina_search_seconds_count", 'spina_search_seconds_bucket{le="+Inf"}', "spina_peers_asked_total"):
        assert after[name] == before[name] + 1
    assert "marmot" not in fetch("/metrics") + hub.log.read_text()
    with pytest.raises(HTTPError, match="401"):
        fetch("/api/members")


def test_doctor_passes_a_sound_node_and_names_each_fault(network, tmp_path):
    hub, peer = network
    assert json.loads(peer.run("doctor", "--json").stdout)["ok"]
    assert not troubles(peer) and peer.status()["connected"]
    assert troubles(hub).keys() == {"backup"}
    back_up(Home(hub.home), tmp_path)
    assert not troubles(hub)

    peer.stop()
    hub.stop()
    assert hub.run("invite").stdout.startswith("spina1_")
    peer.home.chmod(0o755)
    peer.shared.rename(tmp_path / "away")
    with (peer.home / "index.db").open("r+b") as index:
        index.seek(8192)
        index.write(b"\xff" * 8192)
    found = troubles(peer)
    assert found.keys() == {"home", "settings", "databases", "node", "network"}
    assert "index.db is damaged" in found["databases"] and "nothing answers" in found["network"]
    (peer.home / "peer.json").write_text("{")
    (peer.home / "certificate.pem").write_text("")
    done = peer.run("doctor", check=False)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert re.search("failed +settings .*not JSON", done.stdout) and re.search("failed +certificate", done.stdout)


def test_the_self_test_passes_and_touches_no_home(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "SPINA_HOME": str(tmp_path / "own")}
    done = subprocess.run([*SPINA, "doctor", "--self-test", "--json"], capture_output=True, text=True, env=environment)
    assert [finding["level"] for finding in json.loads(done.stdout)["findings"]] == ["ok"] * 8, done.stdout
    assert done.returncode == 0 and not list(tmp_path.iterdir())
