"""Building an index or a table of summaries takes far more memory than is then kept. Only glibc needs telling."""

import ctypes
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Otherwise each thread has a heap of its own, and what it frees there is of no use to the others."""
    _tell_glibc("mallopt", _M_ARENA_MAX, 1)


def release_memory() -> None:
    """Freed memory is otherwise held on to."""
    _tell_glibc("malloc_trim", 0)


def _tell_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
