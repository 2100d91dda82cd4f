import asyncio
import json
import shutil
import socket
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from protocol.addresses import split_address
from protocol.certificates import Enrolment, identify, issue
from protocol.errors import BadInput, Refused, Unreachable
from protocol.framing import Decoder, Frame, Kind, encode
from protocol.invitations import Invitation
from protocol.membership import ListMembers
from protocol.roster import News, Revocation
from storage.credentials import Credentials
from storage.home import Home
from tests.harness import files_holding, wait_for


@pytest.fixture(scope="module")
def network(module_lab):
    hub = module_lab.ultrapeer()
    member = module_lab.peer("member", join=hub, shared={"a.txt": "lighthouse"})
    module_lab.ready()
    return hub, member


def enrolled(hub, folder, role="peer"):
    folder.mkdir()
    asyncio.run((credentials := Credentials(Home(folder))).join(Invitation.parse(hub.invite(role)), folder.name))
    return credentials


def exchange(hub, context, *sent):
    """Sends each piece after the answer to the one before. Returns the answers, once the ultra-peer has hung up."""
    answers, decoder = [], Decoder()
    with socket.create_connection(split_address(hub.status()["addresses"][0]), timeout=30) as plain:
        try:
            with context.wrap_socket(plain) if context else plain as link:
                link.sendall(sent[0])
                while data := link.recv(65536):
                    for frame in decoder.feed(data) if context else ():
                        if frame.kind != Kind.HEARTBEAT:
                            answers.append(frame)
                            link.sendall(b"".join(sent[len(answers) :][:1]))
        except (ssl.SSLError, ConnectionError):
            pass
    return answers


def request(message):
    return encode(Frame(Kind.REQUEST, 1, type(message).__name__, message))


def trusting_anyone(home=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if home:
        context.load_cert_chain(home / "certificate.pem", home / "key.pem")
    return context


def test_strangers_get_nothing(network, tmp_path):
    hub, member = network
    foreign = Credentials(Home(tmp_path))
    foreign.found_network("elsewhere")
    hello, old = request(Credentials(Home(member.home)).hello()), trusting_anyone(member.home)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    for context in (None, trusting_anyone(), trusting_anyone(tmp_path), old):
        assert exchange(hub, context, hello + request(ListMembers())) == []
    with pytest.raises(Unreachable, match="not of this network"):
        asyncio.run(foreign.connect(hub.status()["addresses"], foreign.hello(), {}))


def test_a_stranger_has_one_message(network):
    guess = encode(Frame(Kind.REQUEST, 1, "Enrol", {"secret": b"guess", "public_key": bytes(32), "name": "x"}))
    assert [frame.kind for frame in exchange(network[0], trusting_anyone(), guess, guess)] == [Kind.FAILURE]


def test_a_bad_frame_closes_that_connection_alone(network, tmp_path):
    hub, member = network
    credentials = enrolled(hub, tmp_path / "rude")
    mistyped = encode(Frame(Kind.REQUEST, 2, "Search", {"query": 7, "depth": 10}))
    uneven = encode(Frame(Kind.REQUEST, 2, "Publish", {"terms": b"odd", "last": True}))
    for bad in (b"\xff\xff\xff\xff", b"\0\0\0\2\xc1\xc1", mistyped, uneven):
        answers = exchange(hub, credentials.context(server=False), request(credentials.hello()), bad)
        assert [frame.kind for frame in answers] == [Kind.REPLY]
    assert member.names("lighthouse") == ["a.txt"] and member.log.read_text().count("Connected") == 1


def test_an_invitation_works_once_and_expires(network, tmp_path):
    hub, _ = network
    printed = hub.run("invite", "--name", "chosen").stdout
    assert len(printed.splitlines()) == 1
    first, second = (Credentials(Home(folder)) for folder in (tmp_path, (tmp_path / "b").mkdir() or tmp_path / "b"))
    for _ in range(2):
        asyncio.run(first.join(Invitation.parse(printed), "first"))
    assert first.identity.enrolment.name == "chosen"
    with pytest.raises(Refused, match="used already"):
        asyncio.run(second.join(Invitation.parse(printed), "second"))
    with pytest.raises(Refused, match="expired"):
        asyncio.run(second.join(Invitation.parse(hub.run("invite", "--days", "0").stdout), "second"))


def test_a_tag_key_without_its_proof_is_not_enrolled(network, tmp_path, monkeypatch):
    monkeypatch.setattr("protocol.tags.prove_key", lambda _: [])
    with pytest.raises(Refused, match="ill-formed"):
        enrolled(network[0], tmp_path / "unproven")


def test_a_version_mismatch_says_who_must_upgrade(network, tmp_path):
    hub, _ = network
    credentials = enrolled(hub, tmp_path / "versions")
    for fields, who in (({"version": 0}, "this node"), ({"version": 9, "oldest_version": 9}, "runs the ultra-peer")):
        with pytest.raises(Refused, match=f"{who}.*upgrade"):
            asyncio.run(credentials.connect(credentials.notice.addresses, credentials.hello(**fields), {}))


def test_an_ordinary_peer_cannot_act_as_a_server(network, tmp_path, lab):
    hub, _ = network
    peer, standby = enrolled(hub, tmp_path / "plain-home"), enrolled(hub, tmp_path / "standby", "standby")
    for purpose in ("standby", "neighbour"):
        with pytest.raises(Refused, match="cannot connect as"):
            asyncio.run(peer.connect(peer.notice.addresses, peer.hello(purpose=purpose), {}))
    assert "--role standby" in lab.node("plain", "peer").run("peer", "--standby", "127.0.0.1:0", check=False).stderr
    minted = issue(standby.key, Ed25519PrivateKey.generate().public_key(), Enrolment("ultrapeer", "pretender"))
    with pytest.raises(Refused):
        identify(minted, peer.root)
    assert Revocation.signed("x", peer.key, peer.certificate).signer_id(peer.root) is None
    assert Revocation.signed("x", standby.key, standby.certificate).signer_id(peer.root) == standby.id

    async def gossip():
        link, _ = await peer.connect(peer.notice.addresses, peer.hello(), {})
        await link.request(News())

    with pytest.raises(Refused, match="not a request"):
        asyncio.run(gossip())


def test_a_laptop_that_was_off_for_a_year_gets_in_and_renews(network, lab):
    hub, _ = network
    laptop = lab.node("laptop", "peer")
    credentials, issuer = enrolled(hub, laptop.home), Credentials(Home(hub.home))
    long_ago = datetime.now(UTC) - timedelta(days=400)
    old = issue(issuer.key, credentials.key.public_key(), credentials.identity.enrolment, long_ago)
    (laptop.home / "certificate.pem").write_text("".join(map(ssl.DER_cert_to_PEM_cert, (old, issuer.certificate))))
    assert credentials.identity.due_for_renewal
    laptop.start("--port", "0", "--no-browser", "--join", "ignored once enrolled").wait()
    wait_for(lambda: not credentials.identity.due_for_renewal, "a new certificate")
    assert laptop.names("lighthouse") == ["a.txt"]


def test_a_copied_home_is_caught_and_can_become_a_new_member(network, lab):
    hub, member = network
    second = member.run("peer", check=False)
    assert second.returncode and f"process {member.process.pid} at {member.api.url}" in second.stderr
    clone = lab.node("clone", "peer")
    shutil.copytree(member.home, clone.home)
    clone.start("--port", "0")
    wait_for(lambda: "spina identity --new" in str(clone.status()["problems"]))
    assert member.status()["connected"] and not clone.status()["connected"]
    clone.stop()
    clone.run("identity", "--new")
    clone.start("--join", hub.invite()).wait()
    (hit,) = member.search("lighthouse")["hits"]
    assert sorted(place["peer"] for place in hit["locations"]) == ["member", "member-2"]
    hub.run("members", "rename", "member-2", "spare")
    hub.api.post("/api/members/rename", {"who": "spare", "name": "Spare"})
    clone.wait(name="Spare")
    with pytest.raises(BadInput, match="who"):
        hub.api.post("/api/members/revoke")
    hub.run("members", "revoke", "spare")


def test_a_persons_devices_contribute_as_one_and_are_revoked_together(network, lab):
    hub, member = network
    devices = [
        lab.peer(name, "--contribute", join=hub, person="Reader One", shared={f"{name}.txt": f"harbour {name}"})
        for name in ("desk", "lap")
    ]
    lab.ready()
    (hit,) = member.search("lighthouse")["hits"]
    shown = [hit["id"], "my diary.txt"]
    for device in devices:
        device.api.post("/api/feedback", {"query": "lighthouse", "scope": "network", "shown": shown})
    assert devices[0].api.post("/api/contribute")["sent"] == 2
    assert files_holding(hub.home, hit["id"]) and not files_holding(hub.home, "diary")
    with pytest.raises(Refused, match="desk already contributes for Reader One"):
        devices[1].api.post("/api/contribute")

    assert "desk, lap takes 2 documents off" in hub.run("members", "revoke", "reader one", "--dry-run").stdout
    assert len(member.names("harbour")) == 2
    hub.run("members", "revoke", "reader one")
    reply = member.search("harbour")
    assert not reply["hits"] and reply["network"]["complete"]
    wait_for(lambda: all("revoked" in str(device.status()["problems"]) for device in devices))
    listed = json.loads(member.run("members", "--json").stdout)["members"]
    assert [each["revoked"] for each in listed if each["person"]] == [True, True]


def test_an_ultrapeer_that_its_standby_revoked_meanwhile_hears_of_it_on_its_return(lab):
    hub = lab.ultrapeer()
    standby = lab.peer("standby", join=hub, standby=True).wait()
    hub.kill()
    standby.wait(role="ultrapeer").run("members", "revoke", "hub")
    hub.start()
    wait_for(lambda: "revoked" in str(hub.status()["problems"]))
    standby.wait(role="ultrapeer", peers=1)


def test_the_peers_of_a_revoked_ultrapeer_go_to_its_standby_or_can_be_moved(lab):
    north = lab.ultrapeer("north")
    south = lab.ultrapeer("south", join=north).wait(neighbours=["north"])
    north.wait(neighbours=["south"])
    south.kill()
    wait_for(lambda: "not connected to the group south: nothing answers" in str(north.status()["problems"]))
    south.start()
    north.wait(problems=[])
    standby = lab.peer("standby", join=south, standby=True)
    member = lab.peer("member", join=south, shared={"a.txt": "lighthouse"})
    lab.ready()
    assert "ultra-peer of 2 peers" in north.run("members", "revoke", "south").stdout
    standby.wait(role="ultrapeer", peers=2)
    north.wait(neighbours=["south"], offline=[], network_documents=1)
    assert "revoked" in south.wait(peers=0, ready=False).status()["problems"][0]

    north.run("members", "revoke", "standby")
    wait_for(lambda: "ultra-peer has been revoked" in str(member.status()["problems"]))
    member.stop()
    member.start("--ultrapeer", north.status()["addresses"][0]).wait()
    north.wait(peers=1, offline=[], network_documents=1)
