"""Starts a peer, and beside it a standby if its owner has opted in."""

import asyncio
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack

from msgspec.structs import replace

from peer.daemon import Peer, join_network
from peer.settings import Settings
from peer.web.server import serving
from protocol.addresses import join_address, split_address
from protocol.errors import BadInput, SpinaError
from protocol.invitations import Invitation
from spina.browser import open_browser
from spina.supervisor import enrol
from storage.credentials import Credentials
from storage.home import Home

log = logging.getLogger(__name__)


async def run_peer(home: Home, settings: Settings, invitation: Callable[[], Invitation | None], ultrapeer: str) -> None:
    credentials = Credentials(home)
    home.secret("api-token")  # Before the first scan, which knows a home inside a shared folder by this file.
    if not credentials.enrolled and (invited := invitation()):
        _check_standby(settings, invited.role)
        await enrol(lambda: join_network(credentials, invited, settings.own_name))
    role = credentials.identity.enrolment.role if credentials.enrolled else "peer"
    if role == "ultrapeer":
        raise BadInput(f"{home.path} is an ultra-peer's home; give the peer its own with --home")
    _check_standby(settings, role)
    if ultrapeer:
        _turn_to(ultrapeer, credentials)

    async with AsyncExitStack() as stack:
        peer = await stack.enter_async_context(Peer.running(home, settings, credentials))
        if settings.portal.listen:
            from peer.portal.server import serving_portal

            home.announce(portal=(portal := await stack.enter_async_context(serving_portal(peer))))
            print(f"The patrons' portal is at {portal}", flush=True)
        if settings.standby:
            from ultrapeer.daemon import running_standby

            peer.server_status = await stack.enter_async_context(running_standby(home, settings.standby, credentials))
        access = await stack.enter_async_context(serving(peer))
        home.announce(url=peer.url)
        print(f"SPINA is running. Open {peer.url}/?key={access.key}", flush=True)
        if settings.browser:
            asyncio.get_running_loop().run_in_executor(None, open_browser, f"{peer.url}/?key={access.ticket()}")
        await _show_progress(peer)
        await asyncio.Event().wait()


def _turn_to(address: str, credentials: Credentials) -> None:
    """A peer joins whichever group it finds there. A standby belongs to its own."""
    if not credentials.enrolled:
        raise BadInput("--ultrapeer is for a member whose ultra-peer has moved; join a network with --join INVITATION")
    notice = credentials.notice
    addresses = list(dict.fromkeys([join_address(*split_address(address)), *notice.addresses]))[:64]
    group = notice.group if credentials.identity.serves else ""
    credentials.remember(replace(notice, addresses=addresses, group=group, leader=""))


def _check_standby(settings: Settings, role: str) -> None:
    if not settings.standby:
        return
    if role != "standby":
        raise BadInput("only a member invited with `spina invite --role standby` can be one; start with --no-standby")
    host, port = split_address(settings.standby)
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            settings.standby = join_address(host, trial.getsockname()[1])
    except OSError as error:
        raise SpinaError(f"cannot listen on {settings.standby}: {error.strerror}; choose another --standby") from None


async def _show_progress(peer: Peer) -> None:
    indexer = peer.indexer
    if sys.stderr and sys.stderr.isatty():  # Windows starts it at login with no stderr.
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Looking for files", total=None)
            while not (indexer.ready or indexer.problem):
                if (done := indexer.progress).files_total:
                    description = f"Indexing ({done.documents_done:,} documents)"
                    bar.update(task, description=description, completed=done.files_done, total=done.files_total)
                await asyncio.sleep(0.1)
    while not indexer.ready:
        await asyncio.sleep(0.2)
    log.info("%s documents are indexed.", f"{sum(shelf.documents for shelf in peer.index.shelves.values()):,}")
