"""The calls to a cluster, against a scripted server: these need no OpenSearch."""

import base64
import ipaddress
import json
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from protocol.errors import BadInput, SpinaError, Unreachable
from storage import settings
from storage.home import Home
from storage.opensearch.cluster import Cluster
from storage.opensearch.setting import FILE, Setting
from tests.harness.opensearch import Gate

INFO = 200, {"version": {"number": "3.5.0"}}
FOUND = {"timed_out": False, "_shards": {"total": 2, "successful": 2}, "hits": {"hits": []}}
BUSY = {"error": {"type": "rejected_execution_exception", "reason": "the queue\nis full"}}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("storage.opensearch.cluster._FIRST_PAUSE", 0.001)


def scripted(*answers, tls=None):
    """The last answer is repeated."""
    left = list(answers)
    return Gate(lambda *_: left.pop(0) if len(left) > 1 else left[0], tls)


def bulk(*statuses):
    failure = {400: {"error": {"type": "mapper_parsing_exception", "reason": "no"}}, 429: BUSY, 503: BUSY}
    return 200, {"items": [{"index": {"status": status, **failure.get(status, {})}} for status in statuses]}


def certificate(path):
    """Self-signed for 127.0.0.1, in one file with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    signed, pem = builder.add_extension(address, False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(signed.public_bytes(pem) + secret)
    return str(path)


def test_only_the_items_that_were_turned_away_are_sent_again():
    with scripted((429, BUSY), bulk(201, 429, 404, 503), bulk(429, 201), bulk(201)) as gate:
        Cluster(Setting([gate.url]), "1").write([b"a\n", b"b\n", b"c\n", b"d\n"])
    assert [body for *_, body in gate.requests] == [b"a\nb\nc\nd\n", b"a\nb\nc\nd\n", b"b\nd\n", b"b\n"]


@pytest.mark.parametrize(
    ("answer", "requests", "said"),
    [
        (bulk(429, 400), 1, "2 of the documents .mapper_parsing_exception"),
        (bulk(429, 429), 8, "the queue is full"),
        ((429, BUSY), 8, "answered 429"),
        ((401, {}), 1, "user name or password"),
        ((403, {}), 1, "every right on the index spina-1"),
        (None, 2, "cannot be reached"),
    ],
)
def test_a_write_that_fails_says_why(answer, requests, said):
    with scripted(answer) as gate, pytest.raises(Unreachable, match=said):
        Cluster(Setting([gate.url]), "1").write([b"a\n", b"b\n"])
    assert len(gate.requests) == requests


@pytest.mark.parametrize("partly", [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1}}])
def test_part_of_an_answer_is_no_answer(partly):
    with scripted((429, BUSY), (200, FOUND), (200, FOUND | partly)) as gate:
        cluster = Cluster(Setting([gate.url]), "1")
        assert cluster.search({"size": 1}) == FOUND
        with pytest.raises(Unreachable, match="only part"):
            cluster.search({"size": 1})


def test_another_node_answers_for_one_that_is_down():
    with scripted(None) as down, scripted(INFO) as up:
        cluster = Cluster(Setting([down.url, up.url]), "1")
        assert [cluster.version(), cluster.version()] == ["3.5.0"] * 2
    assert down.requests


def test_some_other_server_is_not_taken_for_a_cluster():
    with scripted((200, {"hello": 1})) as gate, pytest.raises(Unreachable, match="check the URL"):
        Cluster(Setting([gate.url]), "1").version()


def test_both_ends_of_tls_are_checked(tmp_path):
    server, client = certificate(tmp_path / "server.pem"), certificate(tmp_path / "client.pem")
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=client)
    tls.load_cert_chain(server)
    tls.verify_mode = ssl.CERT_REQUIRED
    with scripted(INFO, tls=tls) as gate:
        by_name = gate.url.replace("127.0.0.1", "localhost")
        for url, ca_file in (gate.url, ""), (gate.url, client), (by_name, server):
            with pytest.raises(Unreachable, match="failed TLS"):
                Cluster(Setting([url], "kim", "secret", ca_file, client), "1").version()
        with pytest.raises(Unreachable):
            Cluster(Setting([gate.url], ca_file=server), "1").version()
        assert not gate.requests
        assert Cluster(Setting([gate.url], ca_file=server, cert_file=client), "1").version() == "3.5.0"


@pytest.mark.parametrize(
    "url", ["https://kim:secret@host.example", "http://host.example", "host.example:9200", "https://", "https://h:x"]
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(BadInput) as refusal:
        Setting([url])
    assert "secret" not in str(refusal.value)


def test_a_spoilt_setting_names_its_file(tmp_path):
    Home(tmp_path).write_json(FILE, {"urls": ["ftp://host.example"]})
    with pytest.raises(SpinaError, match=f"{FILE} has a bad setting"):
        settings.load(Home(tmp_path), FILE, Setting)


def test_the_password_is_sent_kept_for_the_owner_and_never_shown(lab, tmp_path):
    node, password = lab.node("library", "peer"), "pässword: s3cret"
    (tmp_path / "password").write_bytes(f"\ufeff{password}\r\n".encode())
    options = "--user", "kim", "--password-file", tmp_path / "password"
    with scripted((401, {}), INFO, (401, {})) as gate:
        refused = node.run("opensearch", gate.url, *options, check=False)
        assert "user name or password" in refused.stderr and not (node.home / FILE).exists()
        said = node.run("opensearch", gate.url, *options).stdout
        assert base64.b64decode(gate.requests[1][1]["Authorization"][6:]).decode() == f"kim:{password}"
        assert (node.home / FILE).stat().st_mode & 0o777 == 0o600

        node.start("--port", "0", "--no-browser")
        node.wait(problems=[refused.stderr.removeprefix("spina: ").strip()], ready=False)
        said += node.run("opensearch").stdout + node.run("status").stdout + json.dumps(node.status())
        node.stop()
    assert "as kim" in said and "s3cret" not in said + node.log.read_text()
