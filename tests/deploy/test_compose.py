import json
import re
import subprocess
import sys
import tomllib
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.harness import wait_for
from tests.harness.compose import ROOT, Compose, configuration, dockerfile
from tests.harness.namespaces import Switch, require, require_namespaces

PEERS = {"language", "data", "systems", "tools"}


@pytest.fixture(scope="module")
def services():
    return configuration(ROOT)["services"]


def test_the_root_and_the_deploy_folder_give_the_same_project(services):
    assert configuration(ROOT / "deploy")["services"] == services


def test_only_web_ports_are_published_and_only_on_loopback(services):
    ports = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert ports.keys() == PEERS
    assert {port["host_ip"] for published in ports.values() for port in published} == {"127.0.0.1"}


def test_the_image_is_not_root_and_owns_every_mount_point(services):
    for service in services.values():
        text = dockerfile(service)
        assert re.findall(r"(?m)^USER (.*)", text) == ["1000:1000"]
        owned = re.search(r"install -d -o spina -g spina (.*)", text)[1].split()
        assert {volume["target"] for volume in service["volumes"]} <= set(owned)


def test_the_build_context_has_all_that_the_package_is_made_of():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = [*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], project["project"]["readme"]]
    assert {f"!{name}" for name in needed} <= set((ROOT / ".dockerignore").read_text().split())


def test_the_server_unit_is_valid(tmp_path):
    require("systemd-analyze")
    unit = tmp_path / "spina-ultrapeer.service"
    unit.write_text(
        (ROOT / "deploy" / unit.name).read_text().replace("/opt/spina/bin", str(Path(sys.executable).parent))
    )
    done = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


class Visitor:
    """Follows the link that a peer printed, from the host."""

    def __init__(self, compose, name):
        self.link = re.search(r"http://(\S+?)(/\?key=\w+)", compose.containers[name].log.read_text())
        self._outside, self._headers = compose.outside, {}
        assert self.get("/api/status").status == 401
        entry = self.get(self.link[2]).headers
        self._headers = {"Cookie": entry["Set-Cookie"].partition(";")[0]}
        assert b"<html" in self.get("/").read()
        self._headers = {"Authorization": f"Bearer {entry['Location'].partition('#pass=')[2]}"}

    def get(self, path):
        http = self._outside.dialling(HTTPConnection(self.link[1], timeout=30))
        http.request("GET", path, headers=self._headers)
        return http.getresponse()

    def search(self, query):
        reply = json.load(self.get(f"/api/search?rank=text&limit=100&q={quote(query)}"))
        return reply["network"]["complete"] and [(hit["peer"], hit["id"], hit["score"]) for hit in reply["hits"]]


def test_up_enrols_everyone_and_does_so_again_and_the_standby_takes_over(services, tmp_path):
    require_namespaces("setpriv")
    with Switch() as switch:
        compose = Compose(services, switch, tmp_path)
        try:
            assert not compose.containers["north"].healthy()
            compose.up()
            visitors = {name: Visitor(compose, name) for name in PEERS}
            hits = wait_for(lambda: visitors["language"].search("file object"), "a complete search")
            assert {peer for peer, _, _ in hits} == PEERS
            assert all(visitor.search("file object") == hits for visitor in visitors.values())
            across = next(id for peer, id, _ in hits if peer == "systems")
            assert visitors["language"].get(f"/api/documents/{across}/raw").read().startswith(b"<!doctype")
            assert set(compose.stop()) == {0}

            compose.up()
            assert Visitor(compose, "tools").link[0] == visitors["tools"].link[0]
            wait_for(lambda: visitors["tools"].search("file object") == hits, "the same hits")
            assert len(json.load(visitors["tools"].get("/api/members"))["members"]) == 6

            compose.containers["north"].process.kill()
            wait_for(lambda: json.load(visitors["data"].get("/api/status"))["role"] == "ultrapeer", "the standby")
            for name in ("language", "tools"):
                wait_for(lambda: visitors[name].search("file object") == hits, "the same hits")  # noqa: B023
        finally:
            compose.stop()
    assert not [log.name for log in tmp_path.glob("*.log") if "Traceback" in log.read_text()]
