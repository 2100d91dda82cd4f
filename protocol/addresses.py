"""`HOST:PORT`, with an IPv6 host in brackets."""

import re
import socket

from protocol.errors import BadInput

DEFAULT_PORT = 7477
_HOST = re.compile(r"\[[0-9A-Fa-f:.]+(%\w+)?\]|([\w-]{1,63}\.)*[\w-]{0,63}", re.ASCII)


def split_address(address: str, default_port: int = DEFAULT_PORT) -> tuple[str, int]:
    """An empty host stands for every interface."""
    host, _, port = address.rpartition(":") if ":" in address.rpartition("]")[2] else (address, "", str(default_port))
    if not (_HOST.fullmatch(host) and re.fullmatch("[0-9]{1,5}", port) and int(port) < 2**16):
        raise BadInput(
            f"{address[:80]!r} is not an address; write HOST:PORT, such as server.example.org:{DEFAULT_PORT}"
        )
    return host.strip("[]"), int(port)


def host_name() -> str:
    return socket.gethostname().partition(".")[0]


def http_url(host: str, port: int) -> str:
    """How this machine reaches a server of its own that is bound to this address."""
    return f"http://{join_address({'0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host), port)}"


def join_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
