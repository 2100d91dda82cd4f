"""The inside of a worker process: it reads pickled calls from its parent, and answers each in turn."""

import gc
import os
import pickle
import signal
import struct
import sys
import threading
import time
from queue import SimpleQueue
from typing import IO, Any

LENGTH = struct.Struct("<Q")
_PR_SET_PDEATHSIG = 1

_answers: IO[bytes] | None = None
_last_report = 0.0


def report_progress() -> None:
    """Restarts the time limit of the running call, so that it is per page or message. Outside a worker, nothing."""
    global _last_report
    if _answers and time.monotonic() - _last_report > 0.1:
        _last_report = time.monotonic()
        _send(b"")


def serve() -> None:
    global _answers
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    calls = os.fdopen(os.dup(0), "rb")
    _answers = os.fdopen(os.dup(1), "wb")
    # A library that prints or reads must not touch the pipes.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard_stream in (0, 1, 2):
        os.dup2(nowhere, standard_stream)
    if sys.platform != "win32":
        os.nice(10)
    if sys.platform == "linux":
        import ctypes

        # Works even while a library holds the interpreter, which keeps `_listen` from running.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    gc.set_threshold(50_000)  # A batch makes rows by the hundred thousand, and none of them is garbage.
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(calls, inbox), daemon=True).start()
    _send(b"")
    while True:
        _send(_answer(inbox.get()))


def _listen(calls: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent is gone, however it went."""
    try:
        while header := calls.read(LENGTH.size):
            inbox.put(calls.read(LENGTH.unpack(header)[0]))
    finally:
        os._exit(0)


def _answer(call: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(call)
        return pickled((function(*arguments), None))
    except Exception as error:
        import traceback

        error.add_note(f"In a worker:\n{traceback.format_exc()}")
        try:
            pickle.loads(answer := pickled((None, error)))
        except Exception:
            return pickled((None, RuntimeError(repr(error))))
        return answer


def pickled(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _send(frame: bytes) -> None:
    assert _answers
    _answers.write(LENGTH.pack(len(frame)))
    _answers.write(frame)
    _answers.flush()
