"""How often one patron may ask. Addresses are held in memory only, and for no longer than they are needed."""

from collections import OrderedDict
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from protocol.errors import BadInput

_MOST_REMEMBERED = 50_000


class Clients:
    """Tells patrons apart. X-Forwarded-For is believed only as far as it was written by one of the `proxies`."""

    def __init__(self, proxies: Iterable[str]) -> None:
        try:
            self._proxies = [ip_network(proxy, strict=False) for proxy in proxies]
        except ValueError as error:
            raise BadInput(f"{error}; give --portal-proxy an address such as 10.0.0.5 or 10.0.0.0/24") from None

    def of(self, remote: str, forwarded: Iterable[str]) -> str:
        hops, client = ",".join(forwarded).split(","), _address(remote)
        while client and hops and any(client in proxy for proxy in self._proxies):
            if not (earlier := _address(hops.pop())):
                break
            client = earlier
        # One IPv6 subscriber has a whole /64.
        return str(ip_network((int(client), 64), strict=False) if client and int(client) >> 32 else client)


def _address(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:  # Some proxies add the port.
        text = text.rpartition("]" if text[0] == "[" else ":")[0].lstrip("[")
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


class RateLimit:
    """A minute's allowance may be spent at once, and grows back evenly."""

    def __init__(self, per_minute: int) -> None:
        self._cost = 60 / per_minute
        self._paid_off: OrderedDict[str, float] = OrderedDict()

    def wait(self, client: str, now: float) -> float:
        """0 if this request may go ahead, and otherwise the seconds until one may."""
        self.forget(now)
        due = max(self._paid_off.get(client, now), now) + self._cost
        if due - now > 60 + self._cost / 2:
            return due - now - 60
        self._paid_off[client] = due
        self._paid_off.move_to_end(client)
        return 0

    def forget(self, now: float) -> None:
        debts = self._paid_off
        while debts and (next(iter(debts.values())) <= now or len(debts) >= _MOST_REMEMBERED):
            debts.popitem(last=False)
