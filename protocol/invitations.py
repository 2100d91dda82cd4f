"""An invitation is one string to paste: the network's root, where to redeem it, and a secret that works once."""

import base64
import zlib
from ipaddress import IPv6Address
from typing import Annotated

import msgspec
from cryptography import x509

from protocol.addresses import split_address
from protocol.certificates import Role
from protocol.errors import BadInput

_PREFIX = "spina1_"
_LONGEST = 4000


class Invitation(msgspec.Struct, array_like=True):
    root: bytes
    addresses: Annotated[list[str], msgspec.Meta(min_length=1, max_length=16)]
    secret: bytes
    role: Role

    def __str__(self) -> str:
        data = msgspec.msgpack.encode(self)
        return _PREFIX + base64.urlsafe_b64encode(data + zlib.crc32(data).to_bytes(4)).decode().rstrip("=")

    @classmethod
    def parse(cls, text: str) -> "Invitation":
        """Mail and chat programs wrap long lines and add quotes, so those are passed over."""
        text = "".join(text[: 2 * _LONGEST].split()).strip("\"'`<>“”\ufeff")
        if not text.startswith(_PREFIX):
            raise BadInput(f"that is not an invitation: one starts with {_PREFIX} and comes from `spina invite`")
        try:
            data = base64.urlsafe_b64decode(text[len(_PREFIX) : _LONGEST] + "==")
            if zlib.crc32(data[:-4]).to_bytes(4) != data[-4:]:
                raise ValueError
            invitation = msgspec.msgpack.decode(data[:-4], type=cls)
            x509.load_der_x509_certificate(invitation.root)
        except (ValueError, RecursionError, msgspec.DecodeError, x509.InvalidVersion):
            raise BadInput("the invitation is damaged or cut short; copy the whole of it again") from None
        for address in invitation.addresses:
            if not _can_be_dialled(address):
                raise BadInput(f"the invitation's address {address[:80]!r} leads nowhere; ask for a new invitation")
        return invitation


def _can_be_dialled(address: str) -> bool:
    host, port = split_address(address)
    try:
        return bool(port and (IPv6Address(host) if address.startswith("[") else host))
    except ValueError:
        return False
