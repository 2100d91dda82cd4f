"""The small term vector that travels with each candidate: its most repeated terms and their counts."""

from collections.abc import Sequence

import numpy as np

from geometry.arrays import Floats, Ints, offsets_of, spread

VECTOR_TERMS = 48
ENTRY = np.dtype([("term", "<i8"), ("count", "u1")])


def pack(documents: Ints, terms: Ints, counts: Ints, salience: Ints, size: int) -> list[bytes]:
    """One vector for each of `size` documents, from postings in term order. Salience 0 leaves a posting out."""
    postings = np.flatnonzero(salience)
    worth = 0xFFF - np.minimum(salience[postings], 0xFFF).astype(np.int64)
    order = np.sort(documents[postings].astype(np.int64) << 42 | worth << 30 | postings) & (2**30 - 1)
    held = np.bincount(documents[postings], minlength=size)
    kept = np.minimum(held, VECTOR_TERMS)
    best = order[spread(offsets_of(held)[:-1], kept)]
    entries = np.empty(len(best), ENTRY)
    entries["term"], entries["count"] = terms[best], np.minimum(counts[best], 255)
    packed, edges = entries.tobytes(), (offsets_of(kept) * ENTRY.itemsize).tolist()
    return [packed[edges[i] : edges[i + 1]] for i in range(size)]


def unpack(vectors: Sequence[bytes]) -> tuple[Floats, Ints]:
    """A matrix of counts with a row for each vector, and the term of each column."""
    sizes = [min(len(vector) // ENTRY.itemsize, 4 * VECTOR_TERMS) for vector in vectors]
    whole = b"".join(vector[: size * ENTRY.itemsize] for vector, size in zip(vectors, sizes, strict=True))
    entries = np.frombuffer(whole, ENTRY)
    terms, columns = np.unique(entries["term"], return_inverse=True)
    counts = np.zeros((len(vectors), len(terms)), np.float32)
    counts[np.repeat(np.arange(len(vectors)), sizes), columns] = entries["count"]
    return counts, terms
