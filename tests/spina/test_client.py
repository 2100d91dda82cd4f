import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from protocol.errors import BadInput, NotFound, Refused, Unreachable
from spina import Client, Reading
from tests.harness.opensearch import Gate

BOOK = "".join(f"Paragraph {number} of a long book. " * 30 + "\n\n" for number in range(300)) + "The marmot."


@pytest.fixture(scope="module")
def node(module_lab):
    hub = module_lab.ultrapeer()
    module_lab.peer(
        "lee",
        join=hub,
        shared={"book.txt": BOOK, "wing & tail.txt": "Heat on a wing, measured last year in the tunnel."},
    )
    node = module_lab.peer("kim", join=hub, private={"diary.txt": "Heat, heat, and heat again."})
    module_lab.ready()
    return node


@pytest.fixture
def client(node):
    with Client(node.home) as client:
        yield client


def test_search(client):
    reply = client.search("heat", rank="text")
    assert sorted((hit.name, hit.peer, hit.private) for hit in reply.hits) == [
        ("diary.txt", "kim", True),
        ("wing & tail.txt", "lee", False),
    ]
    assert reply.network.complete and reply.scope == "network"
    assert client.search("heat", rank="text", offset=1).hits == reply.hits[1:]
    assert [hit.name for hit in client.search("heat", scope="local").hits] == ["diary.txt"]
    assert len(client.search("heat", like=[hit.id for hit in reply.hits], diverse=True, task="a & b").hits) == 2


def test_another_member_s_document(client):
    (hit,) = client.search("marmot").hits
    assert "marmot" in client.document(hit.id, "marmot").snippet.text
    assert client.text(hit.id).split() == BOOK.split()
    client.download(hit.id, file := io.BytesIO())
    assert client.raw(hit.id) == file.getvalue() == BOOK.encode()


def test_feedback_counts_once(client, node):
    reply = client.search("wing")
    shown = [hit.id for hit in reply.hits]
    for _ in range(2):
        assert client.feedback("wing", shown, [Reading(id=shown[0], dwell_s=42)], scope=reply.scope, report_id="one")
    (report,) = node.api.get("/api/history")["reports"]
    assert [visit["dwell_s"] for visit in report["visits"]] == [42]


def test_failures_leave_it_usable(client, node, tmp_path):
    with pytest.raises(NotFound):
        client.raw("../status?")
    with pytest.raises(BadInput, match="no ranking"):
        client.search("heat", rank="best")
    with pytest.raises(Refused, match="api-token"):
        Client(url=node.api.url, token="wrong").search("heat")
    with pytest.raises(Unreachable, match="no peer is running"):
        Client(tmp_path)
    with pytest.raises(BadInput):
        Client(url=node.api.url)
    with ThreadPoolExecutor(4) as threads:
        assert [len(reply.hits) for reply in threads.map(client.search, ["heat", "wing"] * 8)] == [2, 1] * 8


def test_a_download_that_is_cut_short_is_a_failure():
    class CutShort(Gate):
        def finish_request(self, request, _address):
            request.recv(10_000)
            request.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\nhalf")

    with CutShort(None) as gate, Client(url=gate.url, token="token") as client:
        with pytest.raises(Unreachable, match="cut short"):
            client.download("id", io.BytesIO())
        with pytest.raises(Unreachable, match="cut short"):
            client.raw("id")


@pytest.mark.parametrize(
    ("module", "unwanted"), [("spina", "spina.client"), ("spina.run_peer", "storage.opensearch.cluster")]
)
def test_what_is_not_used_is_not_imported(module, unwanted):
    subprocess.run([sys.executable, "-c", f"import sys, {module}; assert {unwanted!r} not in sys.modules"], check=True)
