"""Turns segments into streams, and streams back into segments. This is heavy, and it runs in a worker."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from geometry.arrays import Ints, Mask
from storage.database import read_only
from storage.index.inversion import invert, surviving
from storage.index.parcel import Parcel, scratch_database
from storage.index.schema import STREAM_TABLES
from storage.opensearch.streams import Streams, Words
from storage.opensearch.tally import Tally


def pack_streams(scratch: Path, index: Path, segments: Sequence[tuple[int, Mask]], first_number: int) -> Tally:
    """Writes the living documents' streams, and the words that are new, to a scratch database."""
    with closing(read_only(index)) as reader:
        stream = surviving(reader, segments)
        counts = np.bincount(stream.occurrences)
        used = counts.argsort()[::-1][: np.count_nonzero(counts)].tolist()  # Small numbers for common words pack well.
        entries = list(zip(stream.words, stream.terms.tolist(), strict=True))
        known: dict[tuple[str, int], int] = {}
        new: list[tuple[int, str, int]] = []
        for entry in dict.fromkeys(entries[place] for place in used):
            if found := reader.execute("SELECT number FROM words WHERE spelling = ? AND term = ?", entry).fetchone():
                known[entry] = found[0]
            else:
                known[entry] = first_number + len(new)
                new.append((known[entry], entry[0], entry[1]))
    streams = Streams.of(stream, np.array([known.get(entry, 0) for entry in entries], np.int64))
    del stream
    with scratch_database(scratch, STREAM_TABLES) as parcel:
        parcel.executemany("INSERT INTO words VALUES (?, ?, ?)", new)
        parcel.executemany("INSERT INTO streams VALUES (?, ?, ?, ?)", streams.stored())
    numbers, terms = np.array(list(known.values()), np.int64), np.array([term for _, term in known], np.int64)
    return Tally.of(streams, Words(numbers, [word for word, _ in known], terms))


def pack_segment(parcel: Parcel, index: Path, rows: Ints) -> None:
    with closing(read_only(index)) as reader:
        streams = Streams.read(reader, rows)
        parcel.fill(invert(streams.stream(streams.words(reader))))
