"""Builds a segment's arrays from a stream of words. New documents and merged segments take the same path.

A segment has two inverted lists. Terms (stems) lead to documents and counts, for scoring. Words as they were spelt
lead to positions, for phrases, prefixes and snippets. Positions run on through the whole segment.
"""

import sqlite3
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geometry import bm25
from geometry.arrays import Ints, Mask, offsets_of, run_starts
from storage.index import chunks


class Stream(NamedTuple):
    """`words[occurrences[i]]` stands at `positions[i]`. Each document covers the next `span` positions."""

    documents: NDArray[Any]
    words: list[str]
    terms: Ints
    occurrences: Ints
    positions: Ints


def invert(stream: Stream) -> dict[str, NDArray[Any]]:
    used = np.bincount(stream.occurrences, minlength=len(stream.words)) > 0
    words = list(compress(stream.words, used.tolist()))
    spellings, spelling_ranks = _ranked(words)
    terms, term_ranks = np.unique(stream.terms[used], return_inverse=True)
    # One spelling has several entries where it is stemmed differently in two languages.
    entries, entry_ranks = np.unique(spelling_ranks << 32 | term_ranks, return_inverse=True)
    renumbered = np.zeros(len(used), np.int64)

    renumbered[used] = entry_ranks << 32
    placed = renumbered[stream.occurrences]
    placed |= stream.positions
    placed.sort()
    arrays = {
        "documents": stream.documents,
        "terms": terms,
        "spellings": np.frombuffer("\n".join([*spellings.take(entries >> 32).tolist(), ""]).encode(), np.uint8),
        "word_terms": terms[entries.astype(np.uint32)],
        "word_offsets": placed.searchsorted(np.arange(len(entries) + 1) << 32),
        "positions": placed.astype(np.uint32),
    }
    del placed

    renumbered[used] = term_ranks << 32
    held = renumbered[stream.occurrences]
    held |= _owners(stream.documents)[stream.positions]
    held.sort()
    starts = run_starts(held)
    postings = np.empty(len(starts), chunks.POSTING)
    postings["count"] = np.minimum(np.diff(starts, append=len(held)), 0xFFFF)
    held = held[starts]
    postings["document"] = held.astype(np.uint32)
    offsets = held.searchsorted(np.arange(len(terms) + 1) << 32)
    costs = bm25.lowest_costs(postings["count"], stream.documents["length"][postings["document"]], offsets[:-1])
    return arrays | {"postings": postings, "term_offsets": offsets, "costs": costs}


def surviving(reader: sqlite3.Connection, segments: Sequence[tuple[int, Mask]]) -> Stream:
    """The stream of the documents that are still alive in stored segments."""
    documents, words, terms, occurrences, positions = [], list[str](), [], [], []
    end = 0
    for segment, alive in segments:
        table = chunks.read(reader, segment, "documents")
        sizes = np.diff(chunks.read(reader, segment, "word_offsets"))
        numbers = np.repeat(np.arange(len(words), len(words) + len(sizes), dtype=np.uint32), sizes)
        places = chunks.read(reader, segment, "positions")
        if not alive.all():
            owners = _owners(table)[places]
            kept = alive[owners]
            numbers, places = numbers[kept], (places - offsets_of(table["span"] * ~alive)[owners])[kept]
        documents.append(table[alive])
        words += chunks.read(reader, segment, "spellings").tobytes().decode().split("\n")[:-1]
        terms.append(chunks.read(reader, segment, "word_terms"))
        occurrences.append(numbers)
        positions.append((places + end).astype(np.uint32))
        end += int(table["span"][alive].sum())
    return Stream(
        np.concatenate(documents), words, np.concatenate(terms), np.concatenate(occurrences), np.concatenate(positions)
    )


def _ranked(words: list[str]) -> tuple[NDArray[np.object_], Ints]:
    """The distinct words in order, and each word's place among them. `np.unique` sorts strings far more slowly."""
    order = np.array(sorted(range(len(words)), key=words.__getitem__), np.intp)
    ordered = np.array(words, object).take(order)
    starts = run_starts(ordered)
    ranks = np.empty(len(words), np.int64)
    ranks[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(words)))
    return ordered.take(starts), ranks


def _owners(documents: NDArray[Any]) -> Ints:
    """The document at each position."""
    return np.repeat(np.arange(len(documents), dtype=np.uint32), documents["span"])
