"""Fuzzes one parser, after `pip install atheris`:

    python -m tests.fuzz.run frames|invitations|queries [libFuzzer options, such as -max_total_time=600]

An input that fails is written to the current folder. Mend the parser, and add the input to `test_cases.py`.
"""

import sys
from pathlib import Path
from tempfile import mkdtemp

import atheris

with atheris.instrument_imports(include=["protocol", "peer", "tests"]):
    from tests.fuzz.targets import TARGETS

target, seeds = TARGETS[sys.argv[1]]
corpus = Path(mkdtemp(prefix="spina-fuzz-"))
for number, seed in enumerate(seeds()):
    (corpus / str(number)).write_bytes(seed)
atheris.Setup([sys.argv[0], str(corpus), "-max_total_time=60", "-timeout=5", *sys.argv[2:]], target)
atheris.Fuzz()
