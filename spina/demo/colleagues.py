"""Simulated colleagues. They search, read and contribute through the same API as a person's browser."""

from typing import Any

from spina.demo.network import Node

FOUND_USEFUL = {
    "random password": "secrets.html",
    "compress files": "zipfile.html",
    "run in parallel": "threading.html",
    "sort a list": "typesseq.html",
}
"""For each suggested query, the document that they settle on. The ranking has to learn it from their reading."""


def hits_for(node: Node, query: str, rank: str) -> list[dict[str, Any]]:
    hits: list[dict[str, Any]] = node.get("/api/search", q=query, rank=rank, scope="network")["hits"]
    return hits


def place_of(name: str, hits: list[dict[str, Any]]) -> int | None:
    return next((place for place, hit in enumerate(hits, 1) if hit["name"] == name), None)


def read(colleague: Node, query: str, useful: str) -> None:
    """Glances at the first hit, and reads the useful one at length."""
    hits = hits_for(colleague, query, "text")
    visits = [
        {"id": hit["id"], "dwell_s": 150, "scroll_depth": 0.9, "scroll_turns": 4, "copies": 1}
        if hit["name"] == useful
        else {"id": hit["id"], "dwell_s": 3, "scroll_depth": 0.1, "scroll_turns": 0}
        for hit in hits
        if hit["name"] == useful or hit is hits[0]
    ]
    shown = [hit["id"] for hit in hits]
    colleague.post("/api/feedback", {"query": query, "scope": "network", "shown": shown, "visits": visits})
    colleague.post("/api/contribute")
