"""Gives a server its place in the network: as the first ultra-peer, as a further one, or back from a backup."""

import os
from typing import Any

from msgspec.structs import replace

from protocol.membership import Notice
from protocol.roster import Member, News
from ultrapeer.records import Records

RESTORED = "restored"
"""A file that `spina restore` leaves for the next start."""


async def take_seat(records: Records, policy_changes: dict[str, Any]) -> None:
    credentials, roster = records.credentials, records.roster
    if (inviter := credentials.notice).group != credentials.id:
        # Just enough to reach the group that sent the invitation. All of it gives way to what that group says.
        contact = Member(inviter.group, "ultrapeer", inviter.group, inviter.group, addresses=inviter.addresses)
        await roster.merge(News([contact], policy=inviter.policy, policy_changed=1))
        credentials.remember(Notice(group=credentials.id))
    if credentials.id not in roster.members:
        name = credentials.identity.enrolment.name
        await roster.merge(News([Member(credentials.id, "ultrapeer", name, credentials.id, named=1)]))
    await roster.set_policy(replace(roster.policy, cell_key=roster.policy.cell_key or os.urandom(32), **policy_changes))
    credentials.renew_with_root()
    if (marker := records.home.path / RESTORED).exists():
        records.note_term(records.term + 1)
        await records.features.begin_ledger(restored=True)
        marker.unlink()
    records.note_term(1)
