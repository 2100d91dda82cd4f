import asyncio
import subprocess
import sys
import time

import numpy as np
import pytest

from peer.behaviour import ubi
from peer.behaviour.behaviour import Behaviour
from peer.map.logs import read_logs
from peer.map.own import OwnMap, own_log, stored_log
from peer.text.analyser import content_words
from protocol.errors import BadInput
from storage.visits import Report, Visit

GLACIER = np.array([term for _, term in content_words("glacier")])


@pytest.fixture
async def behaviour(tmp_path):
    behaviour = await Behaviour.open(tmp_path, lambda _: False)
    yield behaviour
    await behaviour.close()


@pytest.fixture
async def remembered(behaviour, generate):
    start = time.time() - 86_400
    reports = []
    for number, click in enumerate(generate(8)):
        moment = start + 3600 * int(click.user[1:]) + click.time
        visit = Visit(id=click.doc, time=moment, title=click.doc, snippet=click.text)
        reports.append(Report(id=f"r{number}", time=moment, query=click.query, visits=[visit]))
    await behaviour.adopt(reports)
    return behaviour


async def test_an_empty_history_says_so(behaviour):
    own = OwnMap(behaviour)
    assert not (await own.figures()).enough
    assert "Too little history" in (await own.page()).html
    assert (await own.where_next("glacier")).documents == []
    with pytest.raises(BadInput, match="too little history"):
        await own.apply_distance()


async def test_the_history_is_the_same_log_on_disk_and_exported(remembered, tmp_path):
    figures = await OwnMap(remembered).figures()
    assert (figures.clicks, figures.streams) == (40, 8)
    log = own_log(remembered.history)
    assert await stored_log(tmp_path) == log
    (tmp_path / "export").write_bytes(b"".join(ubi.export(remembered.visits.reports())))
    exported = read_logs([tmp_path / "export"])[0].clicks
    assert [(c.query, c.doc, c.text) for c in exported] == [(c.query, c.doc, c.text) for c in log.clicks]


async def test_the_distance_is_applied_outlives_a_restart_and_is_withdrawn(remembered):
    own = OwnMap(remembered)
    assert own.term_weights().of(GLACIER) == 1
    distance = await own.apply_distance()
    assert distance.after < distance.before
    assert "glacier" in distance.raised
    assert own.term_weights().of(GLACIER) > 1

    restarted = OwnMap(remembered)
    async with asyncio.timeout(30):
        while restarted.term_weights().of(GLACIER) == 1:
            await asyncio.sleep(0.01)
    await restarted.withdraw_distance()
    assert restarted.term_weights().of(GLACIER) == 1
    assert not (await OwnMap(remembered).distance()).applied


async def test_erasing_the_history_erases_the_weights_and_the_suggestions(remembered):
    own = OwnMap(remembered)
    await own.apply_distance()
    assert (await own.where_next("glacier")).documents
    await remembered.erase()
    assert len(own.term_weights().terms) == 0
    assert (await own.where_next("glacier")).documents == []
    assert not (await own.distance()).applied


async def test_where_to_next_imports_neither_scipy_nor_plotly(remembered, tmp_path):
    script = """
import asyncio, pathlib, sys
from peer.behaviour.behaviour import Behaviour
from peer.map.own import OwnMap

async def main():
    behaviour = await Behaviour.open(pathlib.Path(sys.argv[1]), lambda _: False)
    own = OwnMap(behaviour)
    own.term_weights()
    print(len((await own.where_next("glacier")).documents), {"scipy", "plotly"} & set(sys.modules))
    await behaviour.close()

asyncio.run(main())
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True).split() == ["5", "set()"]
