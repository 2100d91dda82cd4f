"""Which cluster a peer uses. The file holds a password, so only its owner can read it, and it is never shown."""

import re
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from protocol.errors import BadInput

FILE = "opensearch.json"


class _BadSetting(BadInput, ValueError):
    """As a ValueError, it is reported with the file's name when it comes from there."""


class Setting(Struct, omit_defaults=True):
    """No `urls` means no cluster. With `leaving`, the peer takes its shelf back and then deletes its index there."""

    urls: list[str] = []
    user: str = ""
    password: str = ""
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    prefix: str = "spina"
    shards: Annotated[int, Meta(ge=1, le=1024)] = 1
    allow_http: bool = False
    leaving: bool = False

    def __post_init__(self) -> None:
        for url in self.urls:
            _check(url, self.allow_http)
        if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,99}", self.prefix):
            raise _BadSetting("an index's prefix is lower-case letters, digits, - and _, such as spina")

    def __repr__(self) -> str:
        return f"Setting({self.urls})"

    def index_of(self, member: str) -> str:
        """The member's id keeps peers apart, and keeps a peer from ever dropping an index that is not its own."""
        return f"{self.prefix}-{member}"


def _check(url: str, allow_http: bool) -> None:
    """The messages do not quote the URL, in case a password is in it."""
    if "@" in url:
        raise _BadSetting("keep credentials out of the cluster's URL; give --user, and type the password when asked")
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or parts.query:
            raise ValueError
    except ValueError:
        raise _BadSetting("that is not a cluster's URL; write it as https://search.example.org:9200") from None
    if parts.scheme == "http" and not (allow_http or _is_loopback(parts.hostname)):
        raise _BadSetting("http would send documents and passwords in the clear; use https, or give --allow-http")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
