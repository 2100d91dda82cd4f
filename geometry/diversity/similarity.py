"""How alike the documents of one result list are."""

import numpy as np

from geometry.arrays import Floats, Ints


def cosines(counts: Floats) -> Floats:
    """The cosine of every two rows, in tf-idf. A row with no terms is like itself alone.

    The idf is that of these rows, so the query's words, which nearly all of them hold, count for nearly nothing.
    """
    size = len(counts)
    rows, columns, frequencies = _postings(counts)
    weights = np.log1p(counts[rows, columns]) * np.log((size + 1) / (frequencies[columns] + 0.5))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    similarity = _products(size, rows, columns, frequencies, weights)
    np.fill_diagonal(similarity, 1)
    return similarity


def shared_terms(counts: Floats) -> Floats:
    """How many terms every two rows have in common."""
    rows, columns, frequencies = _postings(counts)
    shared = _products(len(counts), rows, columns, frequencies, np.ones(len(rows)))
    np.fill_diagonal(shared, np.bincount(rows, minlength=len(counts)))
    return shared


def in_context(similarity: Floats) -> Floats:
    """The cosines after each document is replaced by the sum of all, weighted by their likeness to it.

    Two short texts on one subject share few words, but they share neighbours.
    """
    return normalised(similarity @ similarity @ similarity)


def centred(similarity: Floats) -> Floats:
    """The inner products after the centroid is moved to the origin."""
    means = similarity.mean(axis=0)
    return np.asarray(similarity - means - means[:, None] + means.mean())


def normalised(products: Floats) -> Floats:
    """Cosines from inner products."""
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-9))
    return np.asarray(products / lengths / lengths[:, None])


def _postings(counts: Floats) -> tuple[Ints, Ints, Ints]:
    rows, columns = np.divmod(np.flatnonzero(counts > 0), max(counts.shape[1], 1))
    return rows, columns, np.bincount(columns)


def _products(size: int, rows: Ints, columns: Ints, frequencies: Ints, weights: Floats) -> Floats:
    """Inner products of different rows. Most terms are in one row only, and need no column."""
    common = frequencies > 1
    kept = common[columns]
    matrix = np.zeros((size, np.count_nonzero(common)), np.float32)
    matrix[rows[kept], (np.cumsum(common) - 1)[columns[kept]]] = weights[kept]
    return (matrix @ matrix.T).astype(np.float64)
