"""The plan for a home on this system."""

import os
import sys
from hashlib import sha256
from pathlib import Path

import platformdirs

from protocol.errors import BadInput
from spina.service import launchd, systemd, windows
from spina.service.plan import Plan, Service
from storage.home import Home


def plan_for(home: Home) -> Plan:
    if (home.path / "ultrapeer.json").exists():
        raise BadInput("that is an ultra-peer's home; docs/deploy.md has the system service for one")
    place = str(home.path)
    if not place.isprintable():
        raise BadInput("a service file cannot name a home with such characters in its path; choose another --home")
    usual = home.path == Path(platformdirs.user_data_dir("spina", appauthor=False))
    name = "spina" if usual else f"spina-{sha256(place.encode()).hexdigest()[:6]}"
    manager = {"darwin": launchd.plan, "win32": windows.plan}.get(sys.platform, systemd.plan)
    return manager(Service(name, sys.executable, place, os.environ.get("PATH", os.defpath)))
