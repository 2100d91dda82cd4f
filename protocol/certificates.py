"""A network's private certificate authority.

The root signs each ultra-peer and standby, whose certificates may in turn sign peers. A certificate says who its
holder is, so any ultra-peer can admit a member that another one enrolled.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from typing import Annotated, Literal

import msgspec
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from protocol.errors import Refused
from protocol.message import Message, Name

Role = Literal["peer", "standby", "ultrapeer"]

RENEW_AFTER = timedelta(days=30)
_LIFETIMES = {"peer": timedelta(days=730), "standby": timedelta(days=3650), "ultrapeer": timedelta(days=3650)}
_ROOT_LIFETIME = timedelta(days=36500)
_CLOCK_SKEW = timedelta(days=2)
_ENROLMENT = x509.ObjectIdentifier("2.25.184467119405737221593340197823316529417")


class Enrolment(Message):
    """What is fixed when a member joins. `tag_key` is the RSA public key with which it signs group features."""

    role: Role
    name: Name
    person: Name = ""
    tag_key: Annotated[bytes, msgspec.Meta(max_length=1024)] = b""


@dataclass(frozen=True)
class Identity:
    """Who a certificate says its holder is."""

    id: str
    issuer: str
    enrolment: Enrolment
    public_key: Ed25519PublicKey
    due_for_renewal: bool

    @property
    def serves(self) -> bool:
        return self.enrolment.role != "peer"


def member_id(key: Ed25519PublicKey) -> str:
    return blake2b(key.public_bytes_raw(), digest_size=10).hexdigest()


def make_root(key: Ed25519PrivateKey) -> bytes:
    builder = _builder(key.public_key(), key, _ROOT_LIFETIME, datetime.now(UTC), path_length=1)
    return builder.sign(key, None).public_bytes(Encoding.DER)


def issue(signer: Ed25519PrivateKey, key: Ed25519PublicKey, enrolment: Enrolment, now: datetime | None = None) -> bytes:
    """A server's certificate must be signed by the root, and a peer's by a server."""
    serves = enrolment.role != "peer"
    uses = [ExtendedKeyUsageOID.CLIENT_AUTH, *([ExtendedKeyUsageOID.SERVER_AUTH] if serves else [])]
    return (
        _builder(key, signer, _LIFETIMES[enrolment.role], now or datetime.now(UTC), path_length=0 if serves else None)
        .add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        .add_extension(x509.UnrecognizedExtension(_ENROLMENT, msgspec.msgpack.encode(enrolment)), critical=False)
        .sign(signer, None)
        .public_bytes(Encoding.DER)
    )


def identify(certificate: bytes, root: bytes) -> Identity:
    """TLS has checked the chain. A server's role counts only if the root itself signed it."""
    try:
        parsed = x509.load_der_x509_certificate(certificate)
        extension = parsed.extensions.get_extension_for_oid(_ENROLMENT).value
        enrolment = msgspec.msgpack.decode(extension.public_bytes(), type=Enrolment)
        if enrolment.role != "peer":
            parsed.verify_directly_issued_by(x509.load_der_x509_certificate(root))
        key = parsed.public_key()
        if not isinstance(key, Ed25519PublicKey):
            raise TypeError
        issuer = str(parsed.issuer.get_attributes_for_oid(NameOID.COMMON_NAME)[0].value)
    except (ValueError, TypeError, IndexError, InvalidSignature, x509.ExtensionNotFound, msgspec.DecodeError):
        raise Refused("that certificate was not issued for its role in this network") from None
    due = datetime.now(UTC) > parsed.not_valid_before_utc + _CLOCK_SKEW + RENEW_AFTER
    return Identity(member_id(key), issuer, enrolment, key, due)


def _builder(
    key: Ed25519PublicKey, signer: Ed25519PrivateKey, lifetime: timedelta, now: datetime, path_length: int | None
) -> x509.CertificateBuilder:
    signs = path_length is not None
    usage = x509.KeyUsage(True, False, False, False, False, signs, False, False, False)
    return (
        x509.CertificateBuilder()
        .subject_name(_name(key))
        .issuer_name(_name(signer.public_key()))
        .public_key(key)
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _CLOCK_SKEW)
        .not_valid_after(now + lifetime)
        .add_extension(x509.BasicConstraints(signs, path_length), critical=True)
        .add_extension(usage, critical=True)
    )


def _name(key: Ed25519PublicKey) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, member_id(key))])
