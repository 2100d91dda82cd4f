"""Takes a peer out of its network, keeping what is the user's own."""

import asyncio
import shutil

from peer.settings import FILE, Settings
from protocol.errors import BadInput
from storage import credentials, settings
from storage.home import Home
from storage.visits import Visits


def renounce(home: Home) -> None:
    if (home.path / "ultrapeer.json").exists():
        raise BadInput("an ultra-peer keeps its identity; start another on a new --home instead")
    asyncio.run(_withdraw_contributions(home))
    chosen = settings.load(home, FILE, Settings)
    chosen.standby = ""
    settings.save(home, FILE, chosen)
    shutil.rmtree(home.path / "mirrors", ignore_errors=True)
    standby_files = [path for name in ("members.db*", "ledgers.db*", "term.json") for path in home.path.glob(name)]
    for path in (*standby_files, *(home.path / name for name in (*credentials.FILES, "api-token", "browser-key"))):
        path.unlink(missing_ok=True)


async def _withdraw_contributions(home: Home) -> None:
    """The original of a copied home sends these too, and they must count once."""
    visits = await Visits.open(home.path / "visits.db")
    try:
        await visits.withdraw()
    finally:
        await visits.database.close()
