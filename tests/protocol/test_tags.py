from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.hashes import SHA256

from protocol import tags
from protocol.errors import Refused
from tests.harness.behaviour import key_of

SHA256_INFO = bytes.fromhex("3031300d060960864801650304020105000420")


def crafted(factor):
    """A key whose modulus has one more factor, and a function that gives all its signatures of a statement."""
    numbers = key_of("a").private_numbers()
    n, e = numbers.public_numbers.n, tags.EXPONENT
    size = ((n * factor).bit_length() + 7) // 8

    def signatures(statement):
        padded = int.from_bytes(b"\1" + (b"\0" + SHA256_INFO + sha256(statement).digest()).rjust(size - 2, b"\xff"))
        root = pow(padded, numbers.d, n)
        return [each.to_bytes(size) for each in range(root, n * factor, n) if pow(each, e, factor) == padded % factor]

    return rsa.RSAPublicNumbers(e, n * factor).public_key(), signatures


def test_only_a_keys_own_whole_proof_is_accepted():
    key, proof = key_of("a").public_key(), tags.prove_key(key_of("a"))
    tags.check_key(key, proof)
    for wrong in ([], proof[:-1], proof[:1] * len(proof), tags.prove_key(key_of("b"))):
        with pytest.raises(Refused, match="ill-formed"):
            tags.check_key(key, wrong)


def test_a_small_exponent_would_make_the_proof_easy_and_is_refused():
    with pytest.raises(Refused, match="e = 65537"):
        tags.decode_key(tags.encode_key(rsa.RSAPublicNumbers(3, 2**2048 - 1).public_key()))


def test_a_cell_that_a_crafted_key_can_sign_in_several_ways_gets_no_tag():
    key, signatures = crafted(9)
    cell = next(cell for cell in range(1000) if len(signatures(tags._cell(cell, "d"))) > 1)
    for signature in signatures(tags._cell(cell, "d")):
        key.verify(signature, tags._cell(cell, "d"), PKCS1v15(), SHA256())
        with pytest.raises(Refused, match="not signed"):
            tags.tag_of(key, signature, cell, "d")
