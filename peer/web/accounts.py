"""Which account on this computer a request comes from. Only Linux tells an ordinary process."""

import socket
import struct
import sys
from contextlib import suppress

from aiohttp import web

_SOCK_DIAG = 4
_BY_FAMILY = 20
_REQUEST = struct.Struct("=IHH8xBB2xi2s2s16s16s4xq")
"""See sock_diag(7): a header, and then the one connection that is asked about."""
_REPLY = struct.Struct("=4xH74xI")


def account_of(request: web.Request) -> str:
    """Its user id, or "" if that cannot be known, as for another computer's connection."""
    if sys.platform == "linux" and (transport := request.transport):
        with suppress(OSError, struct.error), socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _SOCK_DIAG) as kernel:
            family = transport.get_extra_info("socket").family
            ends = [transport.get_extra_info(end) for end in ("peername", "sockname")]
            place = *(end[1].to_bytes(2) for end in ends), *(socket.inet_pton(family, end[0]) for end in ends)
            kernel.send(_REQUEST.pack(_REQUEST.size, _BY_FAMILY, 1, family, socket.IPPROTO_TCP, -1, *place, -1))
            kind, user = _REPLY.unpack_from(kernel.recv(1024, socket.MSG_DONTWAIT))
            return str(user) if kind == _BY_FAMILY else ""
    return ""
