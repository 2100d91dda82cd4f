"""A document as the cluster holds it: our own words and terms, one to a line, and what the filters look at."""

from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from geometry.arrays import Ints
from storage.database import read_only
from storage.opensearch.streams import AMONG, Streams, listed
from storage.opensearch.tally import marks_of

HEAD_LENGTHS = (2, 3)
"""The starts of words that are indexed too, because so short a prefix stands for too many words to list."""
TOO_LONG = "\0"
"""Stands for a name, folder or author that is longer than a keyword can be."""
_LONGEST_KEYWORD = 8000
_GAP = "\t"


def definition(shards: int) -> dict[str, Any]:
    """A term's score is its count and nothing else, so no statistic of a shard or of the cluster enters a search."""
    lines = {"type": "text", "analyzer": "lines", "similarity": "count", "norms": False}
    return {
        "settings": {
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            "replication.type": "DOCUMENT",
            "analysis": {
                "tokenizer": {"lines": {"type": "simple_pattern_split", "pattern": "\n"}},
                "analyzer": {"lines": {"tokenizer": "lines"}},
            },
            "similarity": {"count": {"type": "scripted", "script": {"source": "return query.boost * doc.freq;"}}},
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"enabled": False},
            "properties": {
                "words": lines,
                **{name: lines | {"index_options": "freqs"} for name in ("terms", "heads")},
                **{name: {"type": "keyword", "doc_values": False} for name in ("type", "name", "in", "author")},
                **{name: {"type": "long"} for name in ("row", "file", "date", "digest")},
                **{name: {"type": "long", "index": False} for name in ("length", "mark")},
            },
        },
    }


def token_of(term: int) -> str:
    return f"{term:x}"


def additions(index: Path, rows: Ints) -> list[bytes]:
    """A bulk action for each row. This runs in a worker."""
    with closing(read_only(index)) as reader:
        streams = Streams.read(reader, rows)
        words = streams.words(reader)
        select = f"SELECT row, file, type, folded_name, folded_folder, folded_author FROM documents WHERE row {AMONG}"
        details = {row: rest for row, *rest in reader.execute(f"{select} AND shelf = 'shared'", (listed(rows),))}
    spellings = np.array([_GAP, *words.spellings], object)
    terms = np.array(["", *map(token_of, words.terms.tolist())], object)
    heads = np.array(["", *map(_heads, words.spellings)], object)
    places, sharing = words.places(streams.codes >> 1), (streams.codes & 1).astype(bool)
    actions = []
    for (row, _, digest, date, length, _), mark, start, end in zip(
        streams.documents.tolist(), marks_of(streams.documents).tolist(), streams.edges, streams.edges[1:], strict=False
    ):
        source = {"row": row, "digest": digest, "date": date, "length": length, "mark": mark}
        # One that was unshared meanwhile is sent without its words: it keeps the count right until it is deleted.
        if row in details:
            file, *keywords = details[row]
            own, shares = places[start:end], sharing[start:end]
            keywords = [keyword if len(keyword) <= _LONGEST_KEYWORD else TOO_LONG for keyword in keywords]
            source |= dict(zip(("file", "type", "name", "in", "author"), (file, *keywords), strict=True))
            # Words that share a position are in no phrase of several, so they go last, out of the way.
            source["words"] = "\n".join([*spellings[own[~shares]].tolist(), *spellings[own[shares]].tolist()])
            source["terms"], source["heads"] = "\n".join(terms[own].tolist()), "\n".join(heads[own].tolist())
        actions.append(b'{"index":{"_id":"%d"}}\n%b\n' % (row, msgspec.json.encode(source)))
    return actions


def deletions(rows: Ints) -> list[bytes]:
    return [b'{"delete":{"_id":"%d"}}\n' % row for row in rows.tolist()]


def _heads(word: str) -> str:
    return "\n".join([word[:length] for length in HEAD_LENGTHS if len(word) >= length])
