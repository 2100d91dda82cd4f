"""`python -m spina.demo.tethered PID ARGUMENTS`: runs `spina ARGUMENTS` for no longer than that process lives."""

import os
import signal
import sys
import threading
from contextlib import suppress

import psutil

from spina.cli import main


def _stop_after(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(pid).wait()
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_after, args=(int(sys.argv.pop(1)),), daemon=True).start()
    main()
