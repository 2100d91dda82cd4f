"""The small term vector that travels with each candidate: its most repeated terms and their counts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geometry.arrays import Floats, Ints, offsets_of, run_starts, spread

VECTOR_TERMS = 48
ENTRY = np.dtype([("term", "<i8"), ("count", "u1")])


def pack(documents: Ints, words: Ints, terms: Ints, ranks: Ints, salience: Ints, size: int) -> list[bytes]:
    """One vector for each of `size` documents, where `words[i]` occurs in `documents[i]`.

    Word w has the term `terms[ranks[w]]`, and a `salience[w]` below 16 by which its count is weighed for a place.
    """
    held = np.sort(documents << 36 | (ranks << 4 | salience).take(words))
    starts = run_starts(held >> 4)
    counts, held = np.diff(starts, append=len(held)), held[starts]
    worth = np.minimum(counts * (4 + (held & 15)), 0xFFF)
    order = np.sort(held >> 36 << 42 | 0xFFF - worth << 30 | np.arange(len(held))) & (2**30 - 1)
    distinct = np.bincount(held >> 36, minlength=size)
    kept = np.minimum(distinct, VECTOR_TERMS)
    best = order[spread(offsets_of(distinct)[:-1], kept)]
    entries = np.empty(len(best), ENTRY)
    entries["term"], entries["count"] = terms[held[best] >> 4 & 0xFFFFFFFF], np.minimum(counts[best], 255)
    packed, edges = entries.tobytes(), (offsets_of(kept) * ENTRY.itemsize).tolist()
    return [packed[edges[i] : edges[i + 1]] for i in range(size)]


def postings(vectors: Sequence[bytes]) -> tuple[Ints, NDArray[Any]]:
    """The entries of all the vectors, and the number of the vector that each is from. Any excess is cut off."""
    sizes = np.minimum(np.fromiter(map(len, vectors), np.intp) // ENTRY.itemsize, 4 * VECTOR_TERMS)
    whole = b"".join([vector[:end] for vector, end in zip(vectors, (sizes * ENTRY.itemsize).tolist(), strict=True)])
    return np.repeat(np.arange(len(vectors)), sizes), np.frombuffer(whole, ENTRY)


def unpack(vectors: Sequence[bytes]) -> tuple[Floats, Ints]:
    """A matrix of counts with a row for each vector, and the term of each column."""
    rows, entries = postings(vectors)
    terms, columns = np.unique(entries["term"], return_inverse=True)
    counts = np.zeros((len(vectors), len(terms)), np.float32)
    counts[rows, columns] = entries["count"]
    return counts, terms
