"""Building an index or a table of summaries takes far more memory than is then kept."""

import ctypes
import sys


def release_memory() -> None:
    """glibc holds on to freed memory until it is asked to give it back. Other allocators need no asking."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
