"""Windows: a scheduled task that starts at logon, and a script in the Start menu."""

import getpass
import os
from pathlib import Path, PureWindowsPath
from subprocess import list2cmdline
from xml.sax.saxutils import escape

from spina.service.plan import Plan, Service

# By default a task stops after three days, does not run on battery, and has a low priority for the disk.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>SPINA peer</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="Owner"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
    <RestartOnFailure><Interval>PT1M</Interval><Count>10</Count></RestartOnFailure>
  </Settings>
  <Actions Context="Owner"><Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec></Actions>
</Task>
"""


def plan(service: Service) -> Plan:
    user = "\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()]))
    roaming = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    definition = roaming / service.title / "task.xml"
    windowless = str(PureWindowsPath(service.python).with_name("pythonw.exe"))
    task = _TASK.format(user=escape(user), program=escape(windowless), arguments=escape(list2cmdline(service.peer[1:])))
    launcher = " ".join(f'"{word}"' for word in service.launcher).replace("%", "%%")
    script = f"@chcp 65001 >nul\r\n@{launcher} || pause\r\n"
    named = ["/TN", f"{service.title} for {getpass.getuser()}"]
    return Plan(
        {
            definition: task.encode("utf-16"),
            roaming / "Microsoft/Windows/Start Menu/Programs" / f"{service.title}.cmd": script.encode(),
        },
        start=[["schtasks", "/Create", *named, "/XML", str(definition), "/F"], ["schtasks", "/Run", *named]],
        stop=[["schtasks", "/End", *named], ["schtasks", "/Delete", *named, "/F"]],
        bundle=definition.parent,
    )
