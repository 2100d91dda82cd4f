"""Cuts many texts into stretches and numbers them, making a Python object only for each distinct one."""

from collections.abc import Sequence

import numpy as np

from geometry.arrays import Ints
from peer.text.lexicon import GAP, MARK, Lexicon
from peer.text.words import JOINERS

# No token crosses the other ASCII characters, so cutting at them changes nothing.
_KEPT = bytes(code for code in range(256) if code > 127 or chr(code).isalnum() or chr(code) in JOINERS)
_SPACED = bytes(code if code in _KEPT else ord(" ") for code in range(256)).lower()
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def stretches_of(texts: Sequence[str | None], lexicon: Lexicon) -> Ints:
    """Each text is followed by a mark. None is a gap."""
    encoded = [GAP if text is None else text.encode() for text in texts]
    data = (b" " + (b" " + MARK + b" ").join([*encoded, b" " * 16])).translate(_SPACED).replace(b". ", b"  ")
    spaces = np.frombuffer(data, np.uint8) == ord(" ")
    edges = np.flatnonzero(spaces[1:] != spaces[:-1]) + 1
    starts, ends = edges[0::2], edges[1::2]
    sizes = ends - starts

    # A stretch of up to 16 bytes is two integers. Sorting by their hash brings equal ones together.
    eights = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    heads = eights[starts] & _FIRST_BYTES.take(sizes, mode="clip")
    tails = eights[starts + 8] & _FIRST_BYTES.take(sizes - 8, mode="clip")
    keys = (heads * _SCRAMBLE + tails) * _SCRAMBLE >> 32 << 32 | np.arange(len(starts), dtype=np.uint64)
    keys.sort()
    order = keys.astype(np.uint32).astype(np.intp)
    heads, tails, long = heads.take(order), tails.take(order), (sizes > 16).take(order)
    new = np.ones(len(order), bool)
    new[1:] = (heads[1:] != heads[:-1]) | (tails[1:] != tails[:-1]) | long[1:] | long[:-1]

    firsts = order[new]
    distinct = [
        lexicon[data[start:end]] for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)
    ]
    numbers = np.empty(len(order), np.intp)
    numbers[order] = np.repeat(distinct, np.diff(np.flatnonzero(new), append=len(new)))
    return numbers
