"""What the servers of a network tell each other about its members. Every part merges in any order."""

from typing import Annotated

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from msgspec import Meta

from protocol.behaviour import LedgerPart
from protocol.certificates import Enrolment, Role, identify
from protocol.errors import Refused
from protocol.membership import Addresses
from protocol.message import Amount, Count, Hash, Message, Name, Request
from protocol.mirrors import MirrorPlan
from protocol.policy import Policy


class Member(Message):
    """Of two records of one member, the one `changed` later wins. `named` does the same for the name alone."""

    id: Name
    role: Role
    name: Name
    group: Name
    person: Name = ""
    changed: Count = 0
    named: Count = 0
    seen: Count = 0
    documents: Count = 0
    addresses: Addresses = []
    capacity: Amount = 0.0
    contributes_since: Count = 0


class Revocation(Message):
    """Signed by a server, whose certificate it carries. The list of these only grows."""

    member: Name
    signer: bytes
    signature: bytes

    @classmethod
    def signed(cls, member: str, key: Ed25519PrivateKey, certificate: bytes) -> "Revocation":
        return cls(member, certificate, key.sign(f"revoke {member}".encode()))

    def signer_id(self, root: bytes) -> str | None:
        """None unless a server of this network really signed it."""
        try:
            signer = identify(self.signer, root)
            signer.public_key.verify(self.signature, f"revoke {self.member}".encode())
        except (Refused, InvalidSignature):
            return None
        return signer.id if signer.serves else None


class News(Request[None]):
    members: list[Member] = []
    revocations: list[Revocation] = []
    mirrors: list[MirrorPlan] = []
    policy: Policy | None = None
    policy_changed: Count = 0


class Certify(Request[bytes]):
    """From another group's ultra-peer to the root's holder: a certificate for a new or renewing server."""

    public_key: Annotated[bytes, Meta(min_length=32, max_length=32)]
    enrolment: Enrolment


class ListLedgers(Request[dict[Hash, Count]]):
    """The version of each ledger that the other end has."""


class CopyLedger(Request[None]):
    part: LedgerPart
