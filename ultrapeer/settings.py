"""What an ultra-peer remembers of its flags, in `ultrapeer.json`. The network's policy is in the roster."""

import socket

import msgspec

from protocol.addresses import DEFAULT_PORT, join_address, split_address
from protocol.errors import BadInput

FILE = "ultrapeer.json"
_EVERYWHERE = ("", "0.0.0.0", "::")


class Settings(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    listen: str = f"0.0.0.0:{DEFAULT_PORT}"
    advertise: str = ""
    metrics: str = "127.0.0.1:0"
    name: str = ""

    def addresses(self) -> list[str]:
        """Where others are told to connect: what was advertised, or else this machine's name and addresses."""
        host, port = split_address(self.listen)
        if self.advertise:
            name, public_port = split_address(self.advertise, default_port=0)
            if name in _EVERYWHERE:
                raise BadInput(f"members cannot dial {self.advertise}; give --advertise this server's name or address")
            return [join_address(name, public_port or port)]
        if host not in _EVERYWHERE:
            return [join_address(host, port)]
        import psutil

        own = [
            address.address
            for addresses in psutil.net_if_addrs().values()
            for address in addresses
            if address.family == socket.AF_INET and not address.address.startswith(("127.", "169.254."))
        ]
        return [join_address(host, port) for host in (socket.gethostname(), *(own[:3] or ["127.0.0.1"]))]
