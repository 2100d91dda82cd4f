"""Starts a group's own ultra-peer: the first of a new network, or a further one by invitation."""

import asyncio
from collections.abc import Callable
from typing import Any

from protocol.addresses import host_name
from protocol.errors import BadInput
from protocol.invitations import Invitation
from spina.supervisor import enrol
from storage.credentials import Credentials
from storage.home import Home
from ultrapeer.daemon import running_ultrapeer
from ultrapeer.settings import Settings


async def run_ultrapeer(
    home: Home, settings: Settings, invitation: Callable[[], Invitation | None], policy_changes: dict[str, Any]
) -> None:
    if (home.path / "index.db").exists():
        raise BadInput(f"{home.path} is a peer's home; give the ultra-peer its own with --home")
    credentials, name = Credentials(home), settings.name[:60] or host_name()
    if not credentials.enrolled:
        if not (invited := invitation()):
            credentials.found_network(name)
        elif invited.role == "ultrapeer":
            await enrol(lambda: credentials.join(invited, name))
        else:
            raise BadInput(f"that invitation is for a {invited.role}; ask for `spina invite --role ultrapeer`")
    async with running_ultrapeer(home, settings, credentials, policy_changes):
        print(f"The ultra-peer is listening on {settings.listen}. Add members with `spina invite`.", flush=True)
        await asyncio.Event().wait()
