"""Several hosts on one machine: network namespaces on a switch of their own, apart from the machine's network."""

import ctypes
import os
import secrets
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import pytest

from tests.harness import Node

_CLONE_NEWNET = 0x40000000
_SUBNET = "192.0.2"  # Reserved for examples, so it is nobody's.


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"not on PATH: {', '.join(missing)}")


@cache
def _may_unshare():
    return os.geteuid() == 0 and not subprocess.run(["unshare", "--net", "--mount", "true"]).returncode


def require_namespaces(*programs):
    require("unshare", *programs)
    if not _may_unshare():
        pytest.skip("namespaces need root")


class Host:
    def __init__(self, namespace, address):
        self.namespace, self.address = namespace, address
        self.prefix = ["ip", "netns", "exec", namespace]
        subprocess.run(["ip", "netns", "add", namespace], check=True)

    def ip(self, *commands):
        subprocess.run(["ip", "-n", self.namespace, "-batch", "-"], input="\n".join(commands), text=True, check=True)

    def nft(self, rules):
        subprocess.run([*self.prefix, "nft", "-f", "-"], input=rules + "\n", text=True, check=True)

    def connect(self, *arguments):
        """`socket.create_connection` from this host. A namespace belongs to a thread, and a socket keeps its own."""

        def inside():
            with Path("/run/netns", self.namespace).open() as namespace:
                assert ctypes.CDLL(None).setns(namespace.fileno(), _CLONE_NEWNET) == 0
            return socket.create_connection(*arguments)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    def dialling(self, http):
        """Makes an `HTTPConnection` connect from this host."""
        http._create_connection = self.connect
        return http

    def forward(self, address, port, host, target):
        """What publishing a container's port does."""
        subprocess.run([*self.prefix, "sh", "-c", "echo 1 > /proc/sys/net/ipv4/conf/eth0/route_localnet"], check=True)
        self.nft(f"""table ip published {{
            chain out {{ type nat hook output priority -100; ip daddr {address} tcp dport {port} \
                dnat to {host.address}:{target}; }}
            chain back {{ type nat hook postrouting priority 100; oifname eth0 masquerade; }}
        }}""")


class HostedNode(Node):
    def __init__(self, home, role, host):
        super().__init__(home, role, host.prefix)
        self.host = host

    @property
    def api(self):
        connection = super().api
        self.host.dialling(connection._http)
        return connection


class Switch:
    def __enter__(self):
        require_namespaces("ip", "nft")
        self._name, self.hosts = f"spina-{secrets.token_hex(4)}", []
        self._switch = Host(self._name, None)
        self._switch.ip("link add switch type bridge", "link set switch up")
        return self

    def host(self):
        number = len(self.hosts) + 1
        self.hosts.append(host := Host(f"{self._name}-{number}", f"{_SUBNET}.{number}"))
        self._switch.ip(
            f"link add port{number} type veth peer name eth0 netns {host.namespace}",
            f"link set port{number} master switch up",
        )
        host.ip(f"address add {host.address}/24 dev eth0", "link set eth0 up", "link set lo up")
        return host

    def node(self, lab, name, role):
        """A node of this lab on a host of its own."""
        lab.nodes.append(node := HostedNode(lab.folder / f"{name}-home", role, self.host()))
        return node

    def partition(self, *side):
        """Packets between these hosts and the others vanish, with no reset and no error."""
        for host in self.hosts:
            across = ", ".join(other.address for other in self.hosts if (other in side) != (host in side))
            host.nft(
                f"table ip cut {{ chain in {{ type filter hook input priority 0; ip saddr {{ {across} }} drop; }}; }}"
            )

    def heal(self):
        for host in self.hosts:
            host.nft("delete table ip cut")

    def __exit__(self, *_):
        for host in (*self.hosts, self._switch):
            subprocess.run(["ip", "netns", "delete", host.namespace], check=True)
