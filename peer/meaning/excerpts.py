"""Which parts of a document stand for its meaning. A model reads only a few hundred words at a time."""

import sqlite3

from storage.index.documents import Document, passages_of

_OPENING = 2
_LATER = 3


def excerpts_of(reader: sqlite3.Connection, document: Document) -> list[str]:
    """The title with the opening, and a few passages spread over the rest."""
    opening = "".join(passage.text for passage in passages_of(reader, document, 0, _OPENING))
    rest = max(document.passages - _OPENING, 0)
    later = min(rest, _LATER)
    places = [_OPENING + rest * (2 * step + 1) // (2 * later) for step in range(later)]
    passages = [passage.text for place in places for passage in passages_of(reader, document, place, 1)]
    return [f"{document.title}\n{opening}".strip() or document.name, *filter(str.strip, passages)]
