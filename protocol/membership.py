"""The messages by which a node joins a network, connects to it, and learns who else is in it."""

from typing import Annotated, Literal

from msgspec import Meta, field

from protocol.certificates import Role
from protocol.errors import Refused
from protocol.message import Amount, Count, Message, Name, Request
from protocol.policy import Policy

VERSION = 1
OLDEST_VERSION = 1

Addresses = Annotated[list[Name], Meta(max_length=64)]


class Notice(Request[None]):
    """What a member must know of its group, sent on connecting and whenever it changes.

    `addresses` is where the group's ultra-peer may be: its own server, then each standby in order of succession.
    """

    group: Name = ""
    addresses: Addresses = []
    policy: Policy = field(default_factory=Policy)
    succession: list[Name] = []
    revoked_servers: list[Name] = []
    term: Count = 0
    leader: Name = ""
    your_name: Name = ""

    @property
    def leader_revoked(self) -> bool:
        return self.leader in self.revoked_servers


class Enrolled(Message):
    chain: list[bytes]
    notice: Notice


class Enrol(Request[Enrolled]):
    """The one message that a client without a certificate may send."""

    secret: Annotated[bytes, Meta(max_length=64)]
    public_key: Annotated[bytes, Meta(min_length=32, max_length=32)]
    name: Name
    tag_key: Annotated[bytes, Meta(max_length=1024)] = b""
    tag_proof: list[bytes] = []


class Hello(Request[Notice]):
    """A member's first message. `instance` is new with each start, which is how a cloned identity shows.

    A peer with no `group` was sent here by its user, and joins this one.
    """

    version: Count
    oldest_version: Count
    purpose: Literal["peer", "standby", "neighbour"]
    group: Name
    instance: Name = ""
    term: Count = 0
    leading: bool = False


def check_version(hello: Hello) -> None:
    if hello.version < OLDEST_VERSION:
        raise Refused(f"this node speaks protocol {hello.version}, which the ultra-peer no longer does; upgrade it")
    if hello.oldest_version > VERSION:
        raise Refused(f"the ultra-peer speaks only protocol {VERSION}; whoever runs the ultra-peer must upgrade it")


class Ping(Request[None]):
    pass


class Renew(Request[list[bytes]]):
    """A fresh certificate chain for the same key and enrolment."""


class Presence(Message):
    """A member as other members see it. `seen` is when it last came or went, to the minute."""

    id: Name
    name: Name
    role: Role
    group: Name
    person: Name = ""
    online: bool = False
    seen: Count = 0
    documents: Count = 0
    mirrored: bool = False
    revoked: bool = False


class ListMembers(Request[list[Presence]]):
    pass


class GroupProfile(Message):
    """A group's commonest terms (little-endian int64) and their document frequencies (uint32)."""

    id: Name
    name: Name
    addresses: Addresses
    documents: Count = 0
    terms: bytes = b""
    frequencies: bytes = b""


class ListGroups(Request[list[GroupProfile]]):
    pass


class Capacity(Request[None]):
    """What a standby could bring as an ultra-peer, and where it would listen."""

    addresses: Addresses
    cores: Count
    memory_bytes: Count
    free_disk_bytes: Count
    megabits: Count
    uptime_seconds: Amount
