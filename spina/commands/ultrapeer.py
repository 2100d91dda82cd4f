from functools import partial
from typing import Any

import click

from spina.cli import home_option, join_options


@click.command("ultrapeer")
@click.option("--listen", metavar="HOST:PORT", help="Where members connect (0.0.0.0:7477).")
@click.option("--advertise", metavar="HOST:PORT", help="Where they are told to connect (this machine's addresses).")
@join_options
@click.option("--name", help="What members see this group as, from its first start on (the host name).")
@click.option("--metrics", metavar="HOST:PORT", help="Where /metrics and /healthz are served (127.0.0.1:0).")
@click.option("--languages", metavar="CODES", help="The whole network's, such as en,de,zh (en).")
@click.option("--min-contributors", type=click.IntRange(1), help="Members a cell needs before it is used (3).")
@click.option("--pooling", type=click.Choice(["queries", "tasks", "everything"]), help="Of group evidence (queries).")
@click.option("--task", "tasks", multiple=True, metavar="NAME", help="A task on the network's list; give all of them.")
@home_option
def command(
    join: str | None,
    join_file: str | None,
    languages: str | None,
    min_contributors: int | None,
    pooling: str | None,
    tasks: tuple[str, ...],
    **flags: Any,
) -> None:
    """Route searches between peers, and rank with the group's behaviour.

    The first one makes a new network. Flags are remembered, so a bare `spina ultrapeer` resumes.
    """
    from msgspec.structs import replace

    from peer.text.analyser import language_codes
    from spina import supervisor
    from spina.run_ultrapeer import run_ultrapeer
    from storage.home import Home
    from storage.settings import load
    from ultrapeer.settings import FILE, Settings

    policy = {
        "languages": languages and language_codes(languages),
        "min_contributors": min_contributors,
        "pooling": pooling,
        "tasks": [task[:200] for task in tasks],
    }
    home = Home()
    with home.claimed():
        settings = replace(load(home, FILE, Settings), **{k: v for k, v in flags.items() if v is not None})
        settings.addresses()  # Fails now on a bad address, before an invitation is spent.
        invitation = partial(supervisor.invitation_from, join, join_file)
        supervisor.run(run_ultrapeer(home, settings, invitation, {k: v for k, v in policy.items() if v}))
