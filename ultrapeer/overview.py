"""What members may know of each other and of the other groups."""

import numpy as np

from geometry.summary import Summary
from protocol.membership import GroupProfile, Presence
from ultrapeer.directory import Directory
from ultrapeer.records import Records

_PROFILE_TERMS = 20_000


def presences(records: Records, directory: Directory, servers_online: set[str]) -> list[Presence]:
    view, roster = directory.view, records.roster
    online = view.online | servers_online
    return [
        Presence(
            *(member.id, member.name, member.role, roster.name_of(member.group), member.person),
            online=member.id in online,
            seen=member.seen,
            documents=member.documents,
            mirrored=member.id in roster.mirrors and roster.mirrors[member.id].copied,
            revoked=member.id in roster.revoked,
        )
        for member in sorted(roster.members.values(), key=lambda member: member.name.casefold())
    ]


async def profiles(records: Records, directory: Directory) -> list[GroupProfile]:
    summaries = {holder.owner: holder.summary for holder in directory.holders if holder.is_group}
    _, summaries[records.credentials.notice.group] = await directory.group_summary()
    size = min(_PROFILE_TERMS, 1_000_000 // len(summaries))
    return [_profile(records, group, summary, size) for group, summary in summaries.items()]


def _profile(records: Records, group: str, summary: Summary, size: int) -> GroupProfile:
    common = summary.only(np.sort(summary.frequencies.argsort()[-size:]))
    arrays = common.terms.astype("<i8").tobytes(), common.frequencies.astype("<u4").tobytes()
    return GroupProfile(
        group, records.roster.name_of(group), records.notice(group).addresses, common.documents, *arrays
    )
