"""macOS: a launch agent, and a small application bundle."""

import os
import plistlib
import shlex
import sys
from pathlib import Path

from protocol.errors import SpinaError
from spina.service.plan import Plan, Service


def plan(service: Service) -> Plan:
    if sys.platform == "win32":
        raise SpinaError("launchd is macOS's, and this is Windows")
    label, domain = f"local.{service.name}", f"gui/{os.getuid()}"
    agent = Path.home() / "Library/LaunchAgents" / f"{label}.plist"
    bundle = Path.home() / "Applications" / f"{service.title}.app"
    script, log = bundle / "Contents/MacOS/open", str(Path.home() / "Library/Logs" / f"{service.name}.log")
    job = {
        "Label": label,
        "ProgramArguments": service.peer,
        "EnvironmentVariables": {"PATH": service.path},
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "StandardErrorPath": log,
    }
    about = {
        "CFBundleIdentifier": f"{label}.launcher",
        "CFBundleName": service.title,
        "CFBundleExecutable": script.name,
        "CFBundlePackageType": "APPL",
        "LSUIElement": True,
    }
    return Plan(
        {
            agent: plistlib.dumps(job),
            bundle / "Contents/Info.plist": plistlib.dumps(about),
            script: f"#!/bin/sh\nexec {shlex.join(service.launcher)}\n".encode(),
        },
        start=[["launchctl", "bootstrap", domain, str(agent)]],
        stop=[["launchctl", "bootout", f"{domain}/{label}"]],
        log=log,
        executables={script},
        bundle=bundle,
    )
