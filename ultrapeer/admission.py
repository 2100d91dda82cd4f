"""Who gets in: redeeming invitations, checking members at the door, and issuing certificates."""

from collections.abc import Awaitable, Callable

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from protocol.certificates import Enrolment, Identity, issue, member_id
from protocol.errors import Refused, Revoked
from protocol.membership import Enrol, Hello, check_version
from protocol.roster import Certify, Member, News
from protocol.tags import check_key, decode_key
from ultrapeer.records import Records
from ultrapeer.roster import later_than

_PURPOSES = {"peer": ("peer", "standby"), "standby": ("standby",), "neighbour": ("ultrapeer", "standby")}
_REVOKED = "this member has been revoked; to join again, run `spina identity --new` and ask for a new invitation"


class Admission:
    def __init__(self, records: Records, ask_root: Callable[[Certify], Awaitable[bytes]]) -> None:
        self._records = records
        self._credentials = records.credentials
        self._roster = records.roster
        self._ask_root = ask_root
        self._group = records.credentials.notice.group

    async def enrol(self, enrol: Enrol) -> list[bytes]:
        key = Ed25519PublicKey.from_public_bytes(enrol.public_key)
        member = member_id(key)
        check_key(decode_key(enrol.tag_key), enrol.tag_proof)
        if member in self._roster.revoked:
            raise Revoked(_REVOKED)
        if self._records.revoked:
            raise Refused("that ultra-peer has been revoked; ask another for a new invitation")
        offer = await self._roster.store.redeem(enrol.secret, member)
        enrolment = Enrolment(offer.role, offer.name or _printable(enrol.name), offer.person, enrol.tag_key)
        chain = await self.certify(key, enrolment)
        await self._note(member, enrolment, member if offer.role == "ultrapeer" else self._group)
        return chain

    async def certify(self, key: Ed25519PublicKey, enrolment: Enrolment) -> list[bytes]:
        if enrolment.role == "peer":
            return [issue(self._credentials.key, key, enrolment), self._credentials.certificate]
        certify = Certify(key.public_bytes_raw(), enrolment)
        return [self.sign_with_root(certify) if self._credentials.root_key else await self._ask_root(certify)]

    def sign_with_root(self, certify: Certify) -> bytes:
        if not (root_key := self._credentials.root_key):
            raise Refused("only the network's first ultra-peer can sign for a server")
        return issue(root_key, Ed25519PublicKey.from_public_bytes(certify.public_key), certify.enrolment)

    async def admit(self, identity: Identity, hello: Hello) -> None:
        check_version(hello)
        roster = self._roster
        # A revoked server still has its key, so of what it signed only those members count who were known before.
        if identity.id in roster.revoked or (identity.issuer in roster.revoked and identity.id not in roster.members):
            raise Revoked(_REVOKED)
        if identity.enrolment.role not in _PURPOSES[hello.purpose]:
            raise Refused(f"a member invited as {identity.enrolment.role} cannot connect as a {hello.purpose}")
        group = hello.group or self._group
        if hello.purpose != "neighbour" and group != self._group:
            raise Refused("that address belongs to another group; to move there, give it to `spina peer --ultrapeer`")
        await self._note(identity.id, identity.enrolment, group)

    async def revoke(self, members: list[Member]) -> None:
        if any(member.id == self._credentials.id for member in members):
            raise Refused("an ultra-peer cannot revoke itself; run this on another one")
        await self._records.revoke([member.id for member in members])

    async def _note(self, member: str, enrolment: Enrolment, group: str) -> None:
        """A certificate is enough: its holder may have been enrolled where this node has not heard of it yet."""
        if member not in self._roster.members:
            name = self._roster.unused_name(enrolment.name)
            record = Member(member, enrolment.role, name, group, enrolment.person, changed=1, named=later_than(0))
            await self._roster.merge(News([record]))


def _printable(name: str) -> str:
    return "".join(character for character in name if character.isprintable()).strip() or "peer"
