import asyncio
from itertools import count
from types import SimpleNamespace

from protocol.mirrors import MirrorPlan, WantMirror, digest_of, manifest_of
from protocol.roster import Member, News
from protocol.summaries import Standing
from storage.members import Members
from ultrapeer.holders import Holder
from ultrapeer.mirrors import Mirrors
from ultrapeer.roster import Roster


async def test_a_holders_report_cannot_bring_back_a_mirror_that_is_just_being_ended(tmp_path, monkeypatch):
    clock = count(10**15, 10**6)
    monkeypatch.setattr("ultrapeer.roster.time", SimpleNamespace(time_ns=lambda: next(clock)))
    roster, manifest = Roster(await Members.open(tmp_path), b""), manifest_of({1: 1})
    try:
        plan = MirrorPlan("owner", "holder", manifest, digest_of(manifest), changed=1)
        await roster.merge(News([Member(name, "peer", name, "g") for name in ("owner", "holder")], mirrors=[plan]))
        mirrors = Mirrors(roster, {})
        session = SimpleNamespace(identity=SimpleNamespace(id="owner"), downloading=asyncio.Semaphore())
        copy = Holder(None, "owner", "owner", standing=Standing(manifest=plan.digest))
        # The report is taken while the owner's wish is still being written to the disk.
        ending = mirrors.handlers(session)[WantMirror](WantMirror(b"", 0, False))
        async with asyncio.TaskGroup() as both:
            both.create_task(ending)
            both.create_task(mirrors.published("holder", copy))
        assert (roster.mirrors["owner"].manifest, roster.mirrors["owner"].holder) == (b"", "")
    finally:
        await roster.store.close()
