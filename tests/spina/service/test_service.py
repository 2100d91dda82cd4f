import os
import plistlib
import shlex
import subprocess
import sys
from configparser import RawConfigParser
from xml.etree import ElementTree

import pytest

from spina.service import launchd, systemd, windows
from spina.service.plan import Service
from tests.harness.namespaces import require

AWKWARD = "Zoë's 100% & <more> $HOME"


@pytest.fixture(autouse=True)
def account(tmp_path, monkeypatch):
    """An account of its own, whose service managers only note how they were called."""
    (tools := tmp_path / "tools").mkdir()
    for manager in ("systemctl", "launchctl", "schtasks"):
        (tools / manager).write_text(f'#!/bin/sh\necho "$*" >> {tools}/calls\necho "$FAULT" >&2\n[ -z "$FAULT" ]\n')
        (tools / manager).chmod(0o700)
    monkeypatch.setenv("PATH", f"{tools}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path / "account"))
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "account"


def files_of(account):
    return {path.suffix or path.name: path for path in account.rglob("*") if path.is_file()}


def command_in(path, section, key):
    (parser := RawConfigParser()).read(path, encoding="utf-8")
    return parser[section][key].replace("%%", "%")


def test_the_unit_passes_systemd_analyze_and_both_files_keep_an_awkward_path(account, tmp_path):
    require("systemd-analyze")
    (python := tmp_path / "my 100% python").symlink_to(sys.executable)
    service = Service("spina", str(python), f'/home/{AWKWARD} "x" \\y', "/usr/bin:/opt/my tools")
    systemd.plan(service).install()
    files = files_of(account)
    verify = ["systemd-analyze", "verify", files[".service"]]
    done = subprocess.run(verify, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert shlex.split(command_in(files[".service"], "Service", "ExecStart")) == [f":{python}", *service.peer[1:]]
    launcher = command_in(files[".desktop"], "Desktop Entry", "Exec").replace("\\\\", "\\")
    assert (
        subprocess.check_output(["sh", "-c", f"printf '%s\\n' {launcher}"], text=True).splitlines() == service.launcher
    )
    python.unlink()
    assert subprocess.run(verify, capture_output=True).returncode


def test_the_launch_agent_is_a_plist_and_its_launcher_runs(account):
    service = Service("spina", "/bin/echo", f"/Users/{AWKWARD}", "/opt/homebrew/bin")
    (plan := launchd.plan(service)).install()
    agent = plistlib.loads((account / "Library/LaunchAgents/local.spina.plist").read_bytes())
    assert (agent["ProgramArguments"], agent["RunAtLoad"]) == (service.peer, True)
    contents = account / "Applications/SPINA.app/Contents"
    script = contents / "MacOS" / plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
    assert subprocess.check_output([script], text=True) == f"-P -m spina open --home {service.home}\n"
    assert plan.uninstall()
    assert not files_of(account) and not contents.parent.exists()


def test_the_windows_task_is_a_task_definition(account):
    service = Service("spina", r"C:\Program Files\spina\python.exe", rf"C:\Users\{AWKWARD}", "")
    (plan := windows.plan(service)).install()
    task = ElementTree.parse(files_of(account)[".xml"]).getroot()
    assert task.tag == "{http://schemas.microsoft.com/windows/2004/02/mit/task}Task"
    assert task.findtext("{*}Triggers/{*}LogonTrigger/{*}UserId") == task.findtext(".//{*}Principal/{*}UserId") != ""
    assert task.findtext(".//{*}Command") == r"C:\Program Files\spina\pythonw.exe"
    assert task.findtext(".//{*}Arguments") == f'-P -m spina peer --no-browser --home "{service.home}"'
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert plan.uninstall() and not files_of(account)


@pytest.mark.skipif(sys.platform != "linux", reason="it follows the systemd unit")
def test_install_gives_a_peer_that_the_launcher_opens_and_uninstall_removes_it(account, lab, monkeypatch):
    node, calls = lab.node("mine", "peer"), lab.folder / "tools/calls"
    assert "write " in node.run("service", "install", "--dry-run").stdout
    with monkeypatch.context() as broken:
        broken.setenv("FAULT", "Failed to connect to bus")
        refused = node.run("service", "install", check=False)
    assert refused.returncode == 1 and "Failed to connect to bus" in refused.stderr
    assert not files_of(account)

    node.run("service", "install")
    files = files_of(account)
    assert calls.read_text().endswith(f"--user enable --now {files['.service'].name}\n")
    with node.log.open("wb") as log:
        started = shlex.split(command_in(files[".service"], "Service", "ExecStart").replace(":", "", 1))
        node.process = subprocess.Popen([*started, "--port", "0"], stdout=log, stderr=log)
    node.wait()
    launcher = shlex.split(command_in(files[".desktop"], "Desktop Entry", "Exec"))
    opened = subprocess.check_output(launcher, env=os.environ | {"BROWSER": "echo"}, text=True)
    assert opened.startswith(f"{node.api.url}/?key=")

    assert node.run("service", "uninstall").stdout == "Removed.\n"
    assert calls.read_text().endswith(f"--user disable --now {files['.service'].name}\n")
    assert not files_of(account)
    assert "in use by process" in node.run("service", "install", check=False).stderr
