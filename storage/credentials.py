"""A node's keys, its certificate, and what it last heard from its group. Private keys never leave this folder."""

import asyncio
import os
import ssl
from collections.abc import Sequence
from functools import cached_property

import msgspec
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from protocol import tags
from protocol.certificates import Enrolment, Identity, identify, issue, make_root, member_id
from protocol.dialling import dial, tls_context
from protocol.errors import Refused
from protocol.invitations import Invitation
from protocol.link import Handlers, Link
from protocol.membership import OLDEST_VERSION, VERSION, Enrol, Hello, Notice, Renew
from storage import settings
from storage.home import Home

_KEY, _TAG_KEY, _ROOT_KEY = "key.pem", "tag-key.pem", "root-key.pem"
_CHAIN, _ROOT, _NOTICE = "certificate.pem", "root.pem", "network.json"
FILES = (_CHAIN, _KEY, _TAG_KEY, _ROOT, _NOTICE)
"""What makes up a member's identity."""

_INSTANCE = os.urandom(8).hex()


class Credentials:
    def __init__(self, home: Home) -> None:
        self._home = home
        if not (home.path / _KEY).exists():
            self._store_key(_KEY, Ed25519PrivateKey.generate())
        self.key = self._signing_key(_KEY)
        self.id = member_id(self.key.public_key())
        self.notice = settings.load(home, _NOTICE, Notice)
        self.enrolled = (home.path / _CHAIN).exists()

    @cached_property
    def root(self) -> bytes:
        return ssl.PEM_cert_to_DER_cert((self._home.path / _ROOT).read_text())

    @property
    def certificate(self) -> bytes:
        first, end, _ = (self._home.path / _CHAIN).read_text().partition(ssl.PEM_FOOTER)
        return ssl.PEM_cert_to_DER_cert(first + end)

    @property
    def identity(self) -> Identity:
        return identify(self.certificate, self.root)

    @property
    def root_key(self) -> Ed25519PrivateKey | None:
        """Only the network's first ultra-peer has it."""
        return self._signing_key(_ROOT_KEY) if (self._home.path / _ROOT_KEY).exists() else None

    @cached_property
    def tag_key(self) -> rsa.RSAPrivateKey:
        if not (self._home.path / _TAG_KEY).exists():
            self._store_key(_TAG_KEY, rsa.generate_private_key(tags.EXPONENT, tags.KEY_BITS))
        data = (self._home.path / _TAG_KEY).read_bytes()
        key = serialization.load_pem_private_key(data, None, unsafe_skip_rsa_key_validation=True)
        assert isinstance(key, rsa.RSAPrivateKey)
        return key

    def context(self, *, server: bool) -> ssl.SSLContext:
        return tls_context(self.root, self._home.path / _CHAIN, self._home.path / _KEY, server=server)

    def found_network(self, name: str) -> None:
        root_key = Ed25519PrivateKey.generate()
        self._store_key(_ROOT_KEY, root_key)
        certificate = issue(root_key, self.key.public_key(), Enrolment("ultrapeer", name))
        self._become_member(make_root(root_key), [certificate], Notice(group=self.id))

    async def join(self, invitation: Invitation, name: str) -> None:
        proof = await asyncio.to_thread(lambda: tags.prove_key(self.tag_key))
        tag_key = tags.encode_key(self.tag_key.public_key())
        enrol = Enrol(invitation.secret, self.key.public_key().public_bytes_raw(), name, tag_key, proof)
        context = tls_context(invitation.root, None, None, server=False)
        link, enrolled = await dial(invitation.addresses, context, invitation.root, lambda link: link.request(enrol))
        link.close()
        self._become_member(invitation.root, enrolled.chain, enrolled.notice)

    async def connect(self, addresses: Sequence[str], hello: Hello, handlers: Handlers) -> tuple[Link, Notice]:
        async def greet(link: Link) -> Notice:
            link.serve(handlers)
            return await link.request(hello)

        shunned = self.notice.revoked_servers if hello.purpose == "peer" else [*self.notice.revoked_servers, self.id]
        return await dial(addresses, self.context(server=False), self.root, greet, shunned)

    def hello(self, **fields: object) -> Hello:
        return msgspec.structs.replace(Hello(VERSION, OLDEST_VERSION, "peer", self.notice.group, _INSTANCE), **fields)

    async def renew(self, link: Link) -> None:
        """Renewing early is what lets a laptop come back after months away."""
        identity = self.identity
        if identity.due_for_renewal or identity.issuer in self.notice.revoked_servers:
            try:
                self._store_chain(await link.request(Renew()))
            except Refused:
                return  # Only the root's holder can renew a server, and this is not it.

    def renew_with_root(self) -> None:
        if (root_key := self.root_key) and self.identity.due_for_renewal:
            self._store_chain([issue(root_key, self.key.public_key(), self.identity.enrolment)])

    def remember(self, notice: Notice) -> None:
        """A server that was restored, or has just taken over, may know of fewer revocations than this node does."""
        revoked = sorted({*notice.revoked_servers, *self.notice.revoked_servers})
        if (notice := msgspec.structs.replace(notice, revoked_servers=revoked)) != self.notice:
            settings.save(self._home, _NOTICE, notice)
            self.notice = notice

    def _become_member(self, root: bytes, chain: Sequence[bytes], notice: Notice) -> None:
        self._home.write(_ROOT, ssl.DER_cert_to_PEM_cert(root).encode())
        self.remember(notice)
        self._store_chain(chain)  # Last, because having it is what being enrolled means.
        self.enrolled = True

    def _store_chain(self, chain: Sequence[bytes]) -> None:
        if not chain or identify(chain[0], self.root).id != self.id:
            raise Refused("the ultra-peer sent a certificate for another key")
        self._home.write(_CHAIN, "".join(map(ssl.DER_cert_to_PEM_cert, chain)).encode())

    def _signing_key(self, name: str) -> Ed25519PrivateKey:
        key = serialization.load_pem_private_key((self._home.path / name).read_bytes(), None)
        assert isinstance(key, Ed25519PrivateKey)
        return key

    def _store_key(self, name: str, key: Ed25519PrivateKey | rsa.RSAPrivateKey) -> None:
        form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        self._home.write(name, key.private_bytes(*form))
