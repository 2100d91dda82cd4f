import pytest

from peer.portal.limits import Clients, RateLimit
from protocol.errors import BadInput


@pytest.mark.parametrize(
    ("remote", "forwarded", "client"),
    [
        ("192.0.2.7", ["198.51.100.1"], "192.0.2.7"),
        ("127.0.0.1", [], "127.0.0.1"),
        ("127.0.0.1", ["198.51.100.1, 192.0.2.7"], "192.0.2.7"),
        ("::ffff:127.0.0.1", ["198.51.100.1", "192.0.2.7:5000, 10.0.0.3"], "192.0.2.7"),
        ("127.0.0.1", ["192.0.2.7, unknown"], "127.0.0.1"),
        ("127.0.0.1", ["[2001:db8::1]:443"], "2001:db8::/64"),
        ("2001:db8::2", [], "2001:db8::/64"),
    ],
)
def test_only_a_trusted_proxy_says_who_the_patron_is(remote, forwarded, client):
    assert Clients(["127.0.0.1", "10.0.0.0/24"]).of(remote, forwarded) == client


def test_a_proxy_must_be_an_address():
    with pytest.raises(BadInput, match="--portal-proxy"):
        Clients(["proxy.example"])


def test_the_allowance_is_each_patrons_own_and_grows_back():
    limit = RateLimit(30)
    assert [limit.wait("a", 100) for _ in range(32)] == [0] * 30 + [2, 2]
    assert limit.wait("b", 100) == 0
    assert [limit.wait("a", 102) for _ in range(2)] == [0, 2]
    assert not any(limit.wait("a", 1000) for _ in range(30))
