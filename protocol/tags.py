"""Counts members without knowing them. A member has one signature for a cell, so a hash of it can stand for them.

That holds only if x ↦ xᵉ permutes the units modulo n, which a public key does not show. If it does not, and e is prime,
at most one value in e has a root. So a newcomer signs a few values that it cannot choose.
"""

import math
from collections.abc import Sequence
from hashlib import blake2b

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey, RSAPublicKey
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_der_public_key

from protocol.errors import Refused

EXPONENT = 65537
KEY_BITS = 2048
_CHALLENGES = 8
"""An ill-formed key passes each once in 2¹⁶ tries."""


def sign_cell(tag_key: RSAPrivateKey, key: int, document: str) -> bytes:
    return tag_key.sign(_cell(key, document), PKCS1v15(), SHA256())


def tag_of(tag_key: RSAPublicKey, signature: bytes, key: int, document: str) -> int:
    if not _is_signed(tag_key, signature, _cell(key, document)):
        raise Refused("a contribution is not signed with this member's key; join the network again")
    return int.from_bytes(blake2b(signature, digest_size=4).digest())


def encode_key(tag_key: RSAPublicKey) -> bytes:
    return tag_key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)


def decode_key(encoded: bytes) -> RSAPublicKey:
    try:
        key = load_der_public_key(encoded)
    except (ValueError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPublicKey) or key.key_size < KEY_BITS or key.public_numbers().e != EXPONENT:
        raise Refused(f"a member's tag key must be an RSA key of at least {KEY_BITS} bits, with e = {EXPONENT}")
    return key


def prove_key(tag_key: RSAPrivateKey) -> list[bytes]:
    return [tag_key.sign(challenge, PKCS1v15(), SHA256()) for challenge in _challenges(tag_key.public_key())]


def check_key(tag_key: RSAPublicKey, proof: Sequence[bytes]) -> None:
    if len(proof) != _CHALLENGES or not all(map(_is_signed, [tag_key] * _CHALLENGES, proof, _challenges(tag_key))):
        raise Refused("this node's tag key is ill-formed; run `spina identity --new` and join again")


def _cell(key: int, document: str) -> bytes:
    return b"spina cell\0" + key.to_bytes(8) + document.encode()


def _challenges(tag_key: RSAPublicKey) -> list[bytes]:
    return [b"spina key\0" + bytes([number]) + encode_key(tag_key) for number in range(_CHALLENGES)]


def _is_signed(tag_key: RSAPublicKey, signature: bytes, statement: bytes) -> bool:
    try:
        tag_key.verify(signature, statement, PKCS1v15(), SHA256())
    except InvalidSignature:
        return False
    # Where a prime divides n twice, its multiples have several roots under any exponent.
    return math.gcd(int.from_bytes(signature), tag_key.public_numbers().n) == 1
