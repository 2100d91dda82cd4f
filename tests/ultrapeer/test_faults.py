"""Seeded faults against a real ultra-peer and two real standbys, in one process, over TLS on loopback."""

import asyncio
import itertools
import random
import socket
from contextlib import AsyncExitStack, suppress

import pytest

from peer.behaviour.behaviour import Behaviour
from peer.behaviour.feedback import Feedback, Searched
from peer.text.query import parse
from protocol import dialling
from protocol.errors import SpinaError
from protocol.invitations import Invitation
from protocol.membership import Notice
from storage.credentials import Credentials
from storage.home import Home
from storage.members import Offer
from storage.visits import Reading
from tests.harness.behaviour import totals
from ultrapeer import standby
from ultrapeer.features.cells import OPENED, SHOWN
from ultrapeer.founding import take_seat
from ultrapeer.leader import Leader
from ultrapeer.records import Records
from ultrapeer.settings import Settings


async def until(condition, what):
    for _ in range(20_000):
        if condition():
            return
        await asyncio.sleep(0.002)
    raise AssertionError(f"gave up waiting for {what}")


class Host:
    """It reaches only the hosts on its own `side`."""

    def __init__(self, folder, hosts):
        folder.mkdir()
        self.home, self.side, self.links = Home(folder), 0, []
        self.credentials = Credentials(self.home)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.address = f"127.0.0.1:{free.getsockname()[1]}"
        hosts.append(self)
        connect = self.credentials.connect

        async def connect_on_this_side(addresses, hello, handlers):
            near = [host.address for host in hosts if host.side == self.side and host.address in addresses]
            link, notice = await connect(near, hello, handlers)
            self.links.append((link, next(host for host in hosts if host.credentials.id == notice.leader)))
            return link, notice

        self.credentials.connect = connect_on_this_side

    def cut_links(self):
        self.links = [(link, other) for link, other in self.links if not link.closed.done()]
        for link, other in self.links:
            if other.side != self.side:
                link.close()


class Server(Host):
    records = seat = task = None

    @property
    def leader(self):
        return self.seat if isinstance(self.seat, Leader) else self.seat and self.seat.leader

    async def start(self):
        if self.records:
            return
        self.records = await Records.open(self.home, self.credentials)
        if self.credentials.root_key:
            await take_seat(self.records, {})
            self.seat = Leader(self.records)
            await self.seat.open(self.address)
            await self.records.roster.update(self.credentials.id, addresses=[self.address])
        else:
            self.seat = standby.Standby(self.records, Settings(self.address))
            self.task = asyncio.create_task(self.seat.run())

    async def kill(self):
        """Its databases go first, so that nothing it does on the way out is kept."""
        if not self.records:
            return
        records, leader, task = self.records, self.leader, self.task
        self.records = self.seat = self.task = None
        await records.close()
        if leader:
            leader.close()
        if task:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)


class Reader(Host):
    async def start(self):
        self.behaviour = await Behaviour.open(self.home.path, lambda _: True)

    async def contribute(self, cut_after=None):
        credentials = self.credentials
        with suppress(SpinaError):
            handlers = {Notice: credentials.remember}
            link, notice = await credentials.connect(credentials.notice.addresses, credentials.hello(), handlers)
            if cut_after is not None:
                asyncio.get_running_loop().call_later(cut_after, link.close)
            try:
                await self.behaviour.contribute(link, notice.policy, credentials.tag_key)
            finally:
                link.close()


@pytest.mark.parametrize("schedules", [20, pytest.param(200, marks=pytest.mark.long)])
async def test_sums_equal_what_was_acknowledged_after_kills_partitions_and_resends(tmp_path, monkeypatch, schedules):
    for name, seconds in (("GRACE_SECONDS", 0.002), ("TURN_SECONDS", 0.01), ("_RIVAL_SECONDS", 0.01)):
        monkeypatch.setattr(standby, name, seconds)
    monkeypatch.setattr(standby, "back_off", lambda: itertools.repeat(0.004))
    monkeypatch.setattr(dialling, "_STAGGER_SECONDS", 0)
    hosts = []
    hub, *standbys = servers = [Server(tmp_path / name, hosts) for name in ("hub", "first", "second")]
    readers = [Reader(tmp_path / name, hosts) for name in ("a", "b")]

    def settled():
        following = all(server.seat.ready and not server.leader for server in standbys)
        return following and all(
            server.records.features.versions() == hub.records.features.versions() for server in standbys
        )

    async with AsyncExitStack() as stack:
        for server in servers:
            stack.push_async_callback(server.kill)
        hub.credentials.found_network("hub")
        await hub.start()
        for host in (*standbys, *readers):
            role = "standby" if host in standbys else "peer"
            secret = await hub.records.roster.store.invite(Offer(role), 60)
            await host.credentials.join(
                Invitation(hub.credentials.root, [hub.address], secret, role), host.home.path.name
            )
            await host.start()
            await until(lambda host=host: host in readers or host.seat.ready, "a standby")
        for reader in readers:
            stack.push_async_callback(lambda reader=reader: reader.behaviour.close())

        document, reports, led = f"{hub.credentials.id}-{1:016x}", 0, 0
        for seed in range(schedules):
            chance, sending = random.Random(seed), {}
            for _ in range(4):
                if (reader := chance.choice(readers)) not in sending or sending[reader].done():
                    # Each report has a word of its own, and so a cell of its own.
                    word = f"word{(reports := reports + 1)}"
                    feedback = Feedback(word, "network", shown=[document], visits=[Reading(id=document, dwell_s=30)])
                    await reader.behaviour.record(feedback, Searched(parse(word, ("en",))), contributing=True)
                    sending[reader] = asyncio.create_task(
                        reader.contribute(chance.choice([None, chance.random() / 100]))
                    )
                await asyncio.sleep(chance.random() / 50)  # Picks a moment, and waits for nothing.
                match chance.choice(["kill", "kill", "restart", "partition"]):
                    case "kill":
                        await chance.choice([hub, *servers]).kill()
                    case "restart":
                        await chance.choice(servers).start()
                    case "partition":
                        for host in hosts:
                            host.side = chance.randrange(2)
                        for host in hosts:
                            host.cut_links()
            await asyncio.gather(*sending.values())
            led += any(server.leader for server in standbys)

            for host in hosts:
                host.side = 0
            for server in servers:
                await server.start()
            await until(settled, f"one ultra-peer after schedule {seed}")
            for reader in readers:
                await reader.contribute()
            await until(settled, f"the ledgers to agree after schedule {seed}")
            for server in servers:
                assert totals(server.records.features)[[SHOWN, OPENED]].tolist() == [reports, reports], seed
        assert led > schedules / 4
