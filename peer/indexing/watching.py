"""Hears of changes in one folder. Events are only hints: a timed rescan finds whatever they miss."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from watchfiles._rust_notify import RustNotify

_QUIET_MS = 100
_LONGEST_MS = 600


class Watcher:
    def __init__(self, root: str, on_change: Callable[[set[str]], None]) -> None:
        self.problem = ""
        self.started = asyncio.Event()
        self._root = root
        self._on_change = on_change
        self._identity = _identity(root)
        self._loop = asyncio.get_running_loop()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    @property
    def outdated(self) -> bool:
        """Whether the folder is another one now, as after a drive was plugged in again."""
        return _identity(self._root) != self._identity or not (self._thread.is_alive() or self.problem)

    def stop(self) -> None:
        self._stop.set()

    def join(self) -> None:
        self._thread.join(2)

    def _watch(self) -> None:
        # A file of records is replaced by renaming, which only its folder sees.
        is_folder = Path(self._root).is_dir()
        watched = self._root if is_folder else str(Path(self._root).parent)
        try:
            with RustNotify([watched], False, False, 0, is_folder, True) as notifier:
                self._tell(self.started.set)
                while not self._stop.is_set():
                    try:
                        changes = notifier.watch(_LONGEST_MS, _QUIET_MS, 0, self._stop)
                    except RuntimeError:
                        # An event that cannot be passed on, such as one for a name that is not UTF-8.
                        self._tell(self._on_change, {self._root})
                        return
                    if isinstance(changes, set):
                        self._tell(self._on_change, {path for _, path in changes if is_folder or path == self._root})
        except (OSError, RuntimeError, UnicodeError) as error:
            limit = "limit" in str(error).lower() or "too many" in str(error).lower()
            cause = "the system's watch limit is reached; raise fs.inotify.max_user_watches and max_user_instances"
            self.problem = f"changes are found only by timed rescans, as {cause if limit else error}"
        finally:
            self._tell(self.started.set)

    def _tell(self, callback: Callable[..., None], *arguments: object) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(callback, *arguments)


def _identity(root: str) -> tuple[int, int] | None:
    try:
        status = Path(root).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino if Path(root).is_dir() else 0
