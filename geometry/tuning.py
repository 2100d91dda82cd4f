"""What numpy must be told before it is imported."""

import os


def tune_numpy() -> None:
    """Child processes inherit it, and whatever the user has set stays."""
    # Matrices here are small: a thread pool would only cost start-up time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # On AMD's Zen 4, numpy sorts five times slower with AVX-512 than without. It refuses both lists at once.
    if "NPY_ENABLE_CPU_FEATURES" not in os.environ:
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")
