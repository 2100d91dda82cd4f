"""What to install, as plain data, so that every system's files can be checked on any system."""

import subprocess
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from protocol.errors import SpinaError

Command = list[str]


@dataclass(frozen=True)
class Service:
    """`name` tells the services of two homes apart. `path` is the PATH on which the peer looks for tesseract."""

    name: str
    python: str
    home: str
    path: str

    def command(self, *arguments: str) -> Command:
        # -P keeps a module in the working folder from being taken for one of ours.
        return [self.python, "-P", "-m", "spina", *arguments, "--home", self.home]

    @property
    def peer(self) -> Command:
        return self.command("peer", "--no-browser")

    @property
    def launcher(self) -> Command:
        return self.command("open")

    @property
    def title(self) -> str:
        return self.name.upper()


@dataclass
class Plan:
    """`stop` may fail, as it does when nothing is installed. `bundle` is a folder that is wholly ours."""

    files: dict[Path, bytes]
    start: list[Command]
    stop: list[Command]
    log: str = ""
    executables: set[Path] = field(default_factory=set)
    bundle: Path | None = None

    def install(self) -> None:
        """It replaces an earlier installation, and leaves nothing if it fails."""
        self.uninstall()
        try:
            for path, content in self.files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                path.chmod(0o755 if path in self.executables else 0o644)
            for command in self.start:
                _run(command)
        except BaseException:
            self.uninstall()
            raise

    def uninstall(self) -> bool:
        """Returns whether there was anything to remove."""
        if not (present := [path for path in self.files if path.exists()]):
            return False
        for command in self.stop:
            with suppress(SpinaError):
                _run(command)
        for path in present:
            path.unlink()
            for folder in path.parents:
                if self.bundle and folder.is_relative_to(self.bundle):
                    with suppress(OSError):
                        folder.rmdir()
        return True


def _run(command: Command) -> None:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120)
        problem = done.returncode and (done.stderr.strip() or f"status {done.returncode}")
    except (OSError, subprocess.TimeoutExpired) as error:
        problem = str(error)
    if problem:
        raise SpinaError(
            f"`{' '.join(command)}` failed ({problem}); run this in your own desktop session, "
            "or add `spina peer --no-browser` to the programs that start at login"
        )
