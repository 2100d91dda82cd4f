"""Issues an invitation. It needs only the home, so it works whether or not the ultra-peer is running."""

import asyncio

from protocol.errors import SpinaError
from protocol.invitations import Invitation
from storage import settings
from storage.credentials import Credentials
from storage.home import Home
from storage.members import Members, Offer
from ultrapeer.settings import FILE, Settings

_START_SECONDS = 5


async def invite(home: Home, offer: Offer, seconds: float) -> Invitation:
    addresses = await _addresses(home)
    members = await Members.open(home.path)
    try:
        return Invitation(Credentials(home).root, addresses, await members.invite(offer, seconds), offer.role)
    finally:
        await members.close()


async def _addresses(home: Home) -> list[str]:
    if (peer := home.read_json("peer.json")) is not None:
        if peer.get("standby"):
            return Settings(peer["standby"]).addresses()
        raise SpinaError(f"{home.path} is a peer's home; run `spina invite` on the ultra-peer")
    # A script may run this right after starting the ultra-peer.
    for _ in range(10 * _START_SECONDS):
        if (home.path / FILE).exists():
            return settings.load(home, FILE, Settings).addresses()
        await asyncio.sleep(0.1)
    raise SpinaError(f"{home.path} is not an ultra-peer's home; start one with `spina ultrapeer`, or give its --home")
