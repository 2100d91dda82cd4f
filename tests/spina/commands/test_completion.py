"""In real shells, on a terminal, with the Tab key."""

import os
import select
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SHELLS = {
    "bash": (["--norc"], 'eval "$(spina completion bash)"'),
    "zsh": (["-f"], 'autoload compinit; compinit -u -D; eval "$(spina completion zsh)"'),
    "fish": (["--no-config"], "spina completion fish | source"),
}
TYPED = {
    "spina sear": "search",
    "spina eval retr": "retrieval",
    "spina search --sort da": "date",
    "spina peer zeb": "zebras",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_choices_and_paths(shell, tmp_path):
    if not shutil.which(shell) or not hasattr(os, "openpty"):
        pytest.skip(f"there is no `{shell}` on PATH")
    (tmp_path / "zebras").mkdir()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "HOME": str(tmp_path), "TERM": "dumb"}
    (flags, setup), (keys, terminal) = SHELLS[shell], os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    on_terminal = [sys.executable, "-c", "import os, sys; os.login_tty(0); os.execvp(sys.argv[1], sys.argv[1:])"]
    process = subprocess.Popen([*on_terminal, shell, *flags, "-i"], cwd=tmp_path, env=environment, **streams)

    def enter(typed, expected):
        os.write(keys, typed.encode())
        seen = b""
        while expected.encode() not in seen:
            assert select.select([keys], [], [], 20)[0], seen
            seen += os.read(keys, 4096)

    try:
        enter(f"{setup}; printf 'set %s' up\n", "set up")
        for typed, completed in TYPED.items():
            enter(f"\x15{typed}\t", completed if shell == "fish" else f"{typed.rpartition(' ')[0]} {completed}")
    finally:
        process.kill()
        process.wait()
        os.close(keys)
        os.close(terminal)
