"""Real processes give the order and the scores of one peer that holds everything."""

import json
import random

import pytest

from tests.harness import wait_for, write_records

ENGLISH = ("cranfield", "npl", "lisa", "time", "scifact", "nfcorpus-test")


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def top_ten(node, query, **parameters):
    reply = node.search(query, rank="text", **parameters)
    assert reply["network"]["complete"], reply["network"]
    return [(hit["name"], hit["score"], len(hit["locations"])) for hit in reply["hits"]]


@pytest.fixture(scope="module")
def english(shared_data):
    folders = [shared_data / "collections" / name for name in ENGLISH]
    records = [r | {"_id": f"{folder.name}/{r['_id']}"} for folder in folders for r in lines(folder / "corpus.jsonl")]
    queries = []
    for folder in folders:
        judged = {line.split("\t")[0] for line in (folder / "qrels/test.tsv").read_text().splitlines()}
        queries += [query["text"] for query in lines(folder / "queries.jsonl") if query["_id"] in judged]
    return records, queries


@pytest.mark.long
def test_six_collections_over_eight_peers_by_topic_and_at_random(lab, english):
    records, queries = english
    central = lab.peer("central", "--share", write_records(lab.folder / "all.jsonl", records))
    hub, files = lab.ultrapeer(), [lab.folder / f"part-{number}" / "records.jsonl" for number in range(8)]
    share = -(-len(records) // 8)
    for number, file in enumerate(files):
        write_records(file, records[number * share : (number + 1) * share])
    peers = [lab.peer(f"peer-{number}", "--share", file, join=hub) for number, file in enumerate(files)]
    lab.ready()
    expected = [top_ten(central, query) for query in queries]
    assert sum(len(hits) == 10 for hits in expected) > 900
    assert [top_ten(peers[number % 8], query) for number, query in enumerate(queries)] == expected

    shuffled = random.Random(0).sample(records, len(records))
    for number, (peer, file) in enumerate(zip(peers, files, strict=True)):
        write_records(file.with_suffix(".tmp"), shuffled[number::8]).replace(file)
        peer.api.post("/api/folders/rescan")
    lab.ready()
    assert [peer.status()["documents"] for peer in peers] == [len(shuffled[number::8]) for number in range(8)]
    assert [top_ten(peers[number % 8], query) for number, query in enumerate(queries)] == expected


def test_three_groups_and_twelve_peers(lab):
    chance = random.Random(1)
    words = [f"{a}{b}{c}" for a in "bdfgklmp" for b in "aiou" for c in "kmnpt"]
    records = [
        {"_id": str(number), "title": "", "author": "ab"[number % 2], "date": f"{2000 + number % 20}-01-01"}
        | {"text": " ".join(chance.choices(words[number % 12 * 10 :][:50], range(50, 0, -1), k=chance.randint(2, 30)))}
        for number in range(1500)
    ]
    records += [record | {"_id": f"copy-{record['_id']}"} for record in chance.sample(records, 100)]
    central = lab.peer("central", write_records(lab.folder / "all.jsonl", records))
    first = lab.ultrapeer("first")
    second = lab.ultrapeer("second", join=first)
    # The third is invited by one that does not hold the root key.
    hubs = [first, second.wait(neighbours=["first"]), lab.ultrapeer("third", join=second)]
    peers = [
        lab.peer(
            f"peer-{n}", "--share", write_records(lab.folder / f"{n}" / "r.jsonl", records[n::12]), join=hubs[n // 4]
        )
        for n in range(12)
    ]
    lab.ready()

    shapes = ["{} {} {}", "{}", '"{} {}"', "{} +{} -{}", "{:.2}* {}", "{} {} author:a", "{} after:2010 before:2015"]
    for number in range(140):
        query = shapes[number % 7].format(*chance.sample(words[chance.randrange(150) :][:10], 3))
        more = [{}, {"sort": "date"}, {"offset": 10}][number % 3]
        assert top_ten(peers[number % 12], query, **more) == top_ten(central, query, **more), query

    asker = peers[0]
    reply = asker.search(f"{words[115]} peer:peer-11")
    assert reply["network"]["known"] == 12 and {hit["peer"] for hit in reply["hits"]} == {"peer-11"}
    assert asker.raw(reply["hits"][0]["id"]).decode() in {record["text"] for record in records[11::12]}
    assert asker.search(words[0])["network"]["asked"] < 6
    budgeted = asker.search(" ".join(words[::10]), budget=1)["network"]
    assert budgeted["approximate"] and not budgeted["complete"]

    groups = json.loads(asker.run("groups", "--json").stdout)["groups"]
    assert [(group["name"], group["mine"]) for group in groups] == [
        ("first", True),
        ("second", False),
        ("third", False),
    ]
    asker.run("groups", "--move", "third")
    hubs[2].wait(peers=5)
    wait_for(lambda: peers[5].search(words[0])["network"]["complete"] and asker.status()["ready"])
    assert top_ten(peers[5], words[0]) == top_ten(central, words[0])

    first.run("members", "revoke", "peer-5")
    wait_for(lambda: "revoked" in str(peers[5].status()["problems"]), "the revocation to reach another group")
    hubs[1].kill()
    wait_for(lambda: asker.search(words[0])["network"]["offline"] == ["peer-4", "peer-6", "peer-7"])
