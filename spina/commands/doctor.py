from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from spina.cli import home_option, json_option

if TYPE_CHECKING:
    from spina.operations.doctor import Finding

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


@click.command("doctor")
@click.option("--self-test", is_flag=True, help="Instead, run a small network on loopback, apart from your own node.")
@json_option
@home_option
def command(self_test: bool, as_json: bool) -> None:
    """Check this system and this node's home, and say how to mend what is wrong."""
    from spina.demo.network import local_network
    from spina.operations.doctor import examine
    from spina.operations.self_test import SelfTest
    from storage.home import Home

    if self_test:
        with local_network() as network:
            _report(SelfTest(network).run(), as_json)
    else:
        _report(examine(Home()), as_json)


def _report(findings: Iterator["Finding"], as_json: bool) -> None:
    from protocol.errors import SpinaError
    from spina.results import print_json
    from spina.terminal import plain

    found = []
    for finding in findings:
        found.append(finding)
        if not as_json:
            level = click.style(f"{finding.level:<8}", fg=_COLOURS[finding.level])
            click.echo(f"{level}{finding.subject:<12}{plain(finding.text)}")
    failed = [finding for finding in found if finding.level == "failed"]
    if as_json:
        print_json({"ok": not failed, "findings": [finding._asdict() for finding in found]})
    if failed:
        raise SpinaError(f"{len(failed)} of {len(found)} checks failed; the first: {failed[0].text}")
