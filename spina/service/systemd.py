"""Linux: a systemd user unit, and a desktop entry."""

import os
import re
from pathlib import Path

from spina.service.plan import Plan, Service

_UNIT = """\
[Unit]
Description=SPINA peer

[Service]
ExecStart={command}
Environment={path}
Restart=on-failure
RestartSec=10
# Only the peer is told to stop, and it then stops its workers.
KillMode=mixed

[Install]
WantedBy=default.target
"""
_ENTRY = """\
[Desktop Entry]
Type=Application
Name={title}
Comment=Search your own and your colleagues' documents
Exec={command}
Icon=system-search
Categories=Office;
"""


def plan(service: Service) -> Plan:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    unit, systemctl = f"{service.name}.service", ["systemctl", "--user"]
    # The colon turns off the expansion of $VARIABLES.
    command = " ".join(map(_unit_word, [f":{service.python}", *service.peer[1:]]))
    launcher = " ".join(map(_entry_word, service.launcher))
    files = {
        config / "systemd/user" / unit: _UNIT.format(command=command, path=_unit_word(f"PATH={service.path}")),
        data / "applications" / f"{service.name}.desktop": _ENTRY.format(title=service.title, command=launcher),
    }
    return Plan(
        {path: text.encode() for path, text in files.items()},
        start=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", unit]],
        stop=[[*systemctl, "disable", "--now", unit]],
        log=f"journalctl --user -u {service.name}",
    )


def _unit_word(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"'


def _entry_word(word: str) -> str:
    """Escaped twice: as an argument, and then as a value of the file."""
    return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") + '"'
