"""A member's reading, posted through the API, and what a server's ledgers hold of it."""

from contextlib import closing

from storage.database import read_only
from ultrapeer.features import cells


def read(node, query):
    """Opens the last hit of a network search. Returns the hits' names."""
    hits = node.search(query, rank="text")["hits"]
    shown = [hit["id"] for hit in hits]
    visits = [{"id": shown[-1], "dwell_s": 120}]
    node.api.post("/api/feedback", {"query": query, "scope": "network", "shown": shown, "visits": visits})
    return [hit["name"] for hit in hits]


def counted(home):
    """Times shown and times opened, over every cell of every ledger."""
    with closing(read_only(home / "ledgers.db")) as ledgers:
        sums = b"".join(used + held for used, held in ledgers.execute("SELECT used, held FROM cells"))
    totals = cells.rows_of(sums).sum(axis=0)
    return int(totals[cells.SHOWN]), int(totals[cells.OPENED])
