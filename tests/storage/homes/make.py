"""Adds this version's homes, as `python -m tests.storage.homes.make NAME`. Their keys are for tests alone."""

import json
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.harness import Lab, write_records
from tests.harness.reading import counted, read

QUERIES = ["tide", '"low water"', "harb*", "tide type:md", "diary", "author:anon", "tide -spring"]


def observed(peer):
    """All that a user could see of what the peer stores. Scores are left out, as ranking may improve."""
    fields = "id", "name", "title", "author", "date", "url", "private"
    searches = {query: peer.search(query, scope="local", rank="text", limit=50)["hits"] for query in QUERIES}
    hits = {hit["id"]: hit for found in searches.values() for hit in found}
    reports = peer.api.get("/api/history")["reports"]
    return {
        "found": {query: sorted(hit["id"] for hit in found) for query, found in searches.items()},
        "documents": {id: [hit[field] for field in fields] for id, hit in hits.items()},
        "texts": {id: "".join(p["text"] for p in peer.api.get(f"/api/documents/{id}/text")["passages"]) for id in hits},
        "history": [[r["query"], r["shown"], [[v["id"], v["dwell_s"]] for v in r["visits"]]] for r in reports],
        "bookmarks": [bookmark["id"] for bookmark in peer.api.get("/api/bookmarks")["bookmarks"]],
        "pending": len(peer.api.get("/api/history/pending")["votes"]),
        "status": [peer.status()[field] for field in ("id", "name", "documents", "contributing", "languages")],
    }


def observed_of_ultrapeer(hub):
    members = hub.api.get("/api/members")["members"]
    return {
        "members": [[member[field] for field in ("id", "name", "person", "revoked")] for member in members],
        "policy": [hub.status()[field] for field in ("languages", "min_contributors", "tasks")],
        "sums": list(counted(hub.home)),
    }


def make(name):
    with tempfile.TemporaryDirectory(prefix="spina-") as folder, Lab(folder) as lab:
        hub = lab.ultrapeer("hub", "--languages", "en,de", "--min-contributors", "2", "--task", "survey")
        record = {"_id": "b-1", "title": "Tide tables", "text": "High and low water", "author": "Anon", "date": "1887"}
        shared = {"spring.md": "# Spring tide\nThe harbour floods.", "long.txt": "The neap tide turns. " * 200}
        records = write_records(lab.folder / "catalogue.jsonl", [record])
        flags = "--share", records, "--contribute"
        peer = lab.peer("desk", *flags, join=hub, person="Reader", shared=shared, private={"d.txt": "A diary"})
        lab.peer("gone", join=hub).wait().stop()
        hub.run("members", "revoke", "gone")
        peer.wait().api.post("/api/history/settings", {"retention_days": 36_500})
        read(peer, "tide")
        peer.run("contribute")
        read(peer, "harbour")
        peer.api.post("/api/bookmarks", {"id": peer.search("diary")["hits"][0]["id"]})
        expected = {"peer": observed(peer), "ultrapeer": observed_of_ultrapeer(hub)}
        peer.stop()
        hub.stop()
        # The folders are not archived, so they count as being on a drive that has been unplugged.
        drives = peer.home / "drives.json"
        drives.write_text(json.dumps(dict.fromkeys(json.loads(drives.read_text()), str(lab.folder))))
        (lab.folder / "expected.json").write_text(json.dumps(expected, indent=1))
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "x:xz") as archive:
            for path in (peer.home, hub.home, lab.folder / "expected.json"):
                archive.add(path, path.name)


if __name__ == "__main__":
    make(sys.argv[1])
