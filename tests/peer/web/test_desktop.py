import os
import sys

import pytest
from playwright.sync_api import expect

from protocol.errors import BadInput, NotFound, Refused
from tests.harness import wait_for, write_files

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it stands in for xdg-open")

RUNNABLE = {
    "setup.sh": "echo walrus",
    "tool.py": "print('walrus')",
    "run.bat": "echo walrus",
    "page.html": "<p>walrus",
    "extensionless": "walrus",
    "script.txt": "#!/bin/sh\necho walrus",
    "launcher.txt": "# walrus\n[Desktop Entry]\nName=x",
}


@pytest.fixture(scope="module")
def me(module_lab):
    log = module_lab.folder / "opened"
    tools = write_files(module_lab.folder / "bin", {"xdg-open": f'#!/bin/sh\necho "$1" >> "{log}"'})
    (tools / "xdg-open").chmod(0o700)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(tools), prepend=os.pathsep)
        me = module_lab.peer("desk", private=RUNNABLE | {"my notes.txt": "a narwhal"}).wait()
    me.opened = log
    return me


@pytest.fixture
def opened(me):
    me.opened.write_text("")
    return lambda: me.opened.read_text().splitlines()


def test_a_document_opens_in_its_application_and_its_folder(me, opened, enter, visit_with):
    page = enter(me, "/?q=narwhal")
    page.locator(".hit h2 a").click()
    page.get_by_role("button", name="Open in its application").click()
    assert wait_for(opened) == [str(me.private / "my notes.txt")]
    assert visit_with(me, external=1)["title"] == "my notes.txt"
    page.get_by_role("button", name="Copy path").click()
    expect(page.locator("#toast")).to_contain_text("copied")
    assert page.evaluate("navigator.clipboard.readText()") == str(me.private / "my notes.txt")
    page.get_by_role("button", name="Show in folder").click()
    assert wait_for(lambda: opened()[1:]) == [str(me.private)]


def test_what_could_run_is_only_shown_in_its_folder(me, opened):
    hits = me.search("walrus", rank="text")["hits"]
    ids = [location["id"] for hit in hits for location in hit["locations"]]
    assert len(ids) == len(RUNNABLE)
    for id in ids:
        with pytest.raises(Refused, match="could run it"):
            me.api.post(f"/api/documents/{id}/open", {"what": "file"})
    with pytest.raises(NotFound):
        me.api.post(f"/api/documents/ab-{ids[0].partition('-')[2]}/open", {"what": "folder"})
    me.api.post(f"/api/documents/{ids[0]}/open", {"what": "folder"})
    assert wait_for(opened) == [str(me.private)]


def test_the_picker_lists_folders_and_files_of_records(me, tmp_path):
    write_files(tmp_path, {"b/x.txt": "", "A.jsonl": "", "c.txt": "", ".hidden/x": ""})
    entries = me.api.get("/api/browse", folder=tmp_path)["entries"]
    assert [(entry["name"], entry["folder"]) for entry in entries] == [("A.jsonl", False), ("b", True)]
    with pytest.raises(BadInput, match="cannot be listed"):
        me.api.get("/api/browse", folder=tmp_path / "missing")
