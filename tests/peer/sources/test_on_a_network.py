"""Feedback and meaning between real nodes."""

import pytest

from peer.meaning.models import DEFAULT_MODEL, find_model
from protocol.errors import SpinaError
from tests.harness import wait_for

JAGUARS = {
    f"{kind}/{n}.txt": f"jaguar {words} {kind}{n}" + " jaguar" * (kind == "car")
    for kind, words in (("car", "engine saloon gearbox dealer"), ("cat", "jungle predator rainforest prey"))
    for n in range(4)
}


def sources(hit):
    return {reason["source"] for reason in hit["why"]}


def test_reading_and_marking_move_another_members_documents(lab):
    hub = lab.ultrapeer()
    lab.peer("owner", join=hub, shared=JAGUARS)
    asker = lab.peer("asker", join=hub)
    lab.ready()
    hits = asker.search("jaguar")["hits"]
    assert hits[0]["name"].startswith("car/") and hits[-1]["name"].startswith("cat/")
    assert asker.search("jaguar", unlike=hits[0]["id"])["hits"][-1]["id"] == hits[0]["id"]

    liked = asker.search("jaguar", like=hits[-1]["id"])
    assert liked["hits"][0]["id"] == hits[-1]["id"]
    assert set(liked["related"]) == {"jungle", "predator", "rainforest", "prey"}

    visit = {"id": hits[-1]["id"], "dwell_s": 240, "scroll_depth": 1}
    asker.api.post("/api/feedback", {"query": "jaguar", "shown": [hit["id"] for hit in hits], "visits": [visit]})
    for hit in asker.search("jaguar")["hits"]:
        assert ({"task", "context"} <= sources(hit)) == hit["name"].startswith("cat/")


def test_a_peer_without_meaning_still_takes_part(lab):
    try:
        find_model(DEFAULT_MODEL)
    except SpinaError as error:
        pytest.skip(str(error))
    hub = lab.ultrapeer()
    texts = {
        "river.txt": "Herons nest on the bank.",
        "money.txt": "The bank approved my mortgage and set the interest.",
    }
    owner = lab.peer("owner", "--meaning", join=hub, shared=texts)
    lab.peer(
        "plain", join=hub, shared={"blood.txt": "The hospital blood bank needs many more donors this long winter."}
    )
    asker = lab.peer("asker", "--meaning", join=hub)
    lab.ready()
    wait_for(lambda: owner.status()["meaning"]["embedded"] == 2 and asker.status()["meaning"]["state"] == "ready")
    assert asker.names("bank loan") == ["river.txt", "money.txt", "blood.txt"]
    assert asker.names("bank loan", rank="semantic") == ["money.txt", "river.txt", "blood.txt"]
