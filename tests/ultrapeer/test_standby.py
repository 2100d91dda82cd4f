import itertools
from unittest.mock import AsyncMock

import pytest

from protocol.errors import Revoked, Unreachable
from protocol.membership import Notice
from storage.credentials import Credentials
from storage.home import Home
from ultrapeer import standby
from ultrapeer.records import Records
from ultrapeer.settings import Settings


@pytest.mark.parametrize(("first_answer", "takes_over"), [(Unreachable, True), (Revoked, False)])
async def test_a_revoked_standby_does_not_take_its_old_turn(tmp_path, monkeypatch, first_answer, takes_over):
    monkeypatch.setattr(standby, "GRACE_SECONDS", -1)
    monkeypatch.setattr(standby, "back_off", lambda: itertools.repeat(0))
    credentials = Credentials(Home(tmp_path))
    credentials.found_network("any server")
    credentials.remember(Notice(succession=[credentials.id]))
    credentials.connect = AsyncMock(side_effect=[first_answer(), Unreachable(), ("the link", Notice())])
    records = await Records.open(Home(tmp_path), credentials)
    try:
        link = await standby.Standby(records, Settings("127.0.0.1:0"))._seek()
    finally:
        await records.close()
    assert link == (None if takes_over else "the link")
