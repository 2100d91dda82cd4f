import pytest

from protocol.errors import BadInput, NotFound, Refused
from tests.harness import files_holding, wait_for, write_files


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    shared = {"minutes.txt": "budget minutes", "inner/diary.txt": "budget quokkadiary", "twin.txt": "walrus twin"}
    private = {"secret.txt": "budget xylophonist", "my twin.txt": "walrus twin"}
    inner = write_files(module_lab.folder / "owner-shared", shared) / "inner"
    owner = module_lab.peer("owner", inner, "--contribute", join=hub, shared={}, private=private)
    other = module_lab.peer("other", join=hub, shared={"plan.txt": "budget plan", "Café ☕.txt": "walrus twin"})
    module_lab.ready()
    return hub, owner, other


def test_a_private_word_is_in_no_other_nodes_replies_or_files(network):
    hub, owner, other = network
    hits = owner.search("budget")["hits"]
    assert {hit["name"] for hit in hits if hit["private"]} == {"secret.txt", "diary.txt"}
    visits = [{"id": hit["id"], "dwell_s": 90} for hit in hits]
    report = {"query": "budget", "scope": "network", "shown": [hit["id"] for hit in hits], "visits": visits}
    owner.api.post("/api/feedback", report)
    assert owner.api.post("/api/contribute")["sent"] == 2

    assert sorted(other.names("budget")) == ["minutes.txt", "plan.txt"]
    for query in ("xylophonist", "xylo*", "xylophonis", '"budget xylophonist"', "quokkadiary", "budget name:secret"):
        reply = other.search(query)
        assert not reply["hits"] and not reply["did_you_mean"] and reply["network"]["complete"]
    assert other.search("xylophonist")["network"]["asked"] == 0
    assert other.api.get("/api/complete", q="xylo") == {"completions": []}
    assert owner.api.get("/api/complete", q="xylo") == {"completions": ["xylophonist"]}
    assert hub.status()["network_documents"] == 4
    for secret in ("xylophon", "quokka", *(hit["id"] for hit in hits if hit["private"])):
        assert not files_holding(hub.home, secret) and not files_holding(other.home, secret)
    assert not files_holding(hub.home, "budget") and "budget" not in hub.log.read_text()


def test_a_private_key_in_a_shared_folder_opens_only_for_its_owner(network):
    _, owner, other = network
    key = "-----BEGIN PRIVATE KEY-----\nmadeupkeymadeupkeymadeupkey"
    write_files(other.shared, {"deploy_key": key})
    (hit,) = wait_for(lambda: owner.search("deploy_key")["hits"])
    with pytest.raises(Refused, match="private key"):
        owner.raw(hit["id"])
    assert other.raw(hit["id"]) == key.encode()
    (other.shared / "deploy_key").unlink()
    wait_for(lambda: not owner.search("deploy_key")["hits"] and other.status()["ready"])


def test_a_private_id_is_answered_like_an_unknown_one(network):
    _, owner, other = network
    (hit,) = owner.search("xylophonist")["hits"]
    for route in ("/raw", "/text", ""):
        answers = set()
        for id in (hit["id"], hit["id"][:-4] + "0000"):
            with pytest.raises(NotFound) as refusal:
                other.api.open("GET", f"/api/documents/{id}{route}", {})
            answers.add(str(refusal.value))
        assert len(answers) == 1


def test_filters_alone_never_list_another_peer(network):
    _, _, other = network
    assert {hit["peer"] for hit in other.search("type:txt after:2001")["hits"]} == {"other"}
    assert not other.search("peer:owner")["hits"]


def test_identical_files_are_one_hit_and_a_private_copy_changes_no_score(network):
    _, owner, other = network
    (mine,), (theirs,) = (node.search("walrus", rank="text")["hits"] for node in (owner, other))
    assert [(place["name"], place["private"]) for place in mine["locations"]] == [
        ("Café ☕.txt", False),
        ("twin.txt", False),
        ("my twin.txt", True),
    ]
    assert mine["score"] == theirs["score"] and len(theirs["locations"]) == 2
    response = owner.api.open("GET", f"/api/documents/{mine['id']}/raw", {})
    assert response.read() == b"walrus twin"
    assert response.headers["Content-Disposition"].endswith("filename*=UTF-8''Caf%C3%A9%20%E2%98%95.txt")


def test_renaming_a_private_folder_inside_a_shared_one_does_not_share_it(network):
    _, owner, other = network
    (owner.shared / "inner").rename(owner.shared / "renamed")
    wait_for(lambda: any(folder["held"] for folder in owner.status()["folders"]))
    owner.wait()
    assert not other.names("quokkadiary")
    with pytest.raises(BadInput, match="renamed/diary"):
        owner.api.post("/api/folders/remove", {"path": str(owner.shared / "inner")})
    (owner.shared / "renamed").rename(owner.shared / "inner")
    assert "would share it" in owner.run("folders", "remove", owner.shared / "inner", check=False).stderr


def test_sharing_says_what_it_exposes_and_unsharing_is_at_once(network, tmp_path):
    hub, owner, other = network
    big = "narwhal " + "x" * 700_000
    folder = write_files(tmp_path / "project", {"big.txt": big, ".env": "narwhal", "tight.txt": "narwhal tight"})
    (folder / "tight.txt").chmod(0o600)
    told = owner.run("folders", "share", folder, "--dry-run").stdout
    assert "exposes 1 files" in told and "big.txt" in told and "Stays private: tight.txt" in told
    assert not owner.wait().names("narwhal")

    owner.run("folders", "share", folder, "--address", "smb://nas/lab")
    owner.wait()
    (hit,) = other.search("narwhal")["hits"]
    assert hit["url"] == "smb://nas/lab/big.txt" and other.raw(hit["id"]) == big.encode()
    assert "tight.txt" in owner.run("folders").stdout
    owner.run("folders", "confirm", folder / "tight.txt")
    owner.wait()
    assert sorted(other.names("narwhal")) == ["big.txt", "tight.txt"]
    owner.api.post("/api/folders", {"path": str(folder), "shared": True, "address": ""})
    owner.wait()
    assert [found["url"] for found in other.search("narwhal")["hits"]] == ["", ""]

    owner.api.post("/api/folders", {"path": str(folder), "shared": False})
    reply = other.search("narwhal")
    assert not reply["hits"] and reply["network"]["asked"] == 0 and hub.status()["network_documents"] == 4
    with pytest.raises(NotFound):
        other.raw(hit["id"])
    assert hit["id"] in [mine["id"] for mine in owner.wait().search("narwhal")["hits"] if mine["private"]]

    owner.run("folders", "remove", folder)
    assert not owner.names("narwhal") and not files_holding(owner.home, "narwhal")


def test_secrets_are_for_their_owner_only(network):
    for node in network:
        assert not [path.name for path in (node.home, *node.home.iterdir()) if path.stat().st_mode & 0o077]
