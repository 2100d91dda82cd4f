"""The folder that holds a node's state. It imports little, because every command starts here."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from protocol.errors import SpinaError


class Home:
    def __init__(self, path: Path | str | None = None) -> None:
        path = path or os.environ.get("SPINA_HOME")
        if not path:
            import platformdirs

            path = platformdirs.user_data_dir("spina", appauthor=False)
        self.path = Path(path).expanduser().absolute()

    def write(self, name: str, data: bytes) -> None:
        """All or nothing, and for the owner only."""
        draft = self.path / f"{name}.new"
        try:
            with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path / name)
        except OSError as error:
            raise SpinaError(f"cannot write {self.path / name}: {error.strerror}; check the disk's space") from error

    def read_json(self, name: str) -> Any:
        """None if there is no such file."""
        try:
            return json.loads((self.path / name).read_bytes())
        except FileNotFoundError:
            return None
        except ValueError as error:
            raise SpinaError(f"{self.path / name} is not JSON ({error}); mend it or delete it") from None

    def write_json(self, name: str, value: Any) -> None:
        self.write(name, json.dumps(value, indent=1).encode())

    def secret(self, name: str) -> str:
        """A random string that is made once."""
        if not (self.path / name).exists():
            self.write(name, os.urandom(24).hex().encode())
        return (self.path / name).read_text().strip()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Only one process may run on a home. The lock ends with that process, however it ends."""
        import filelock

        self.path.mkdir(parents=True, exist_ok=True)
        self.path.chmod(0o700)
        lock = filelock.FileLock(self.path / "lock", mode=0o600)
        try:
            lock.acquire(timeout=0.5)
        except filelock.Timeout:
            first = self.read_json("daemon.json") or {}
            raise SpinaError(
                f"{self.path} is in use by process {first.get('pid', '?')} at {first.get('url', 'no address yet')}; "
                "stop that one, or give this one its own --home"
            ) from None
        try:
            self.write_json("daemon.json", {"pid": os.getpid()})
            yield
        finally:
            (self.path / "daemon.json").unlink(missing_ok=True)
            lock.release()

    def announce(self, **urls: str) -> None:
        """Tells commands where the running daemon answers."""
        self.write_json("daemon.json", (self.read_json("daemon.json") or {}) | urls)
