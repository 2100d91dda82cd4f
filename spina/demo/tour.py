"""`spina demo`: you and two simulated colleagues, each with a peer, in one group."""

import time
from urllib.parse import quote_plus

import click

from spina.browser import open_browser
from spina.demo.colleagues import FOUND_USEFUL, hits_for, place_of, read
from spina.demo.documents import write_documents
from spina.demo.network import LocalNetwork, Node

_COLLEAGUES = ("data", "systems")


def run_demo(network: LocalNetwork, *, browser: bool) -> None:
    """Runs until it is interrupted, or a node fails."""
    click.echo("Starting an ultra-peer and three peers on this machine, and indexing Python's own documentation...")
    hub = network.ultrapeer("--min-contributors", str(len(_COLLEAGUES)))
    folders = write_documents(network.folder / "documents")
    you = network.peer("you", hub, "--share", str(folders["language"]), str(folders["tools"]))
    colleagues = [
        network.peer(f"{subject} (simulated)", hub, "--share", str(folders[subject]), "--contribute")
        for subject in _COLLEAGUES
    ]
    network.wait_until_ready()
    for colleague in colleagues:
        for query, useful in FOUND_USEFUL.items():
            read(colleague, query, useful)
    you.post("/api/settings", {"introduced": True})
    links = you.post("/api/ticket")
    first_search = f"&q={quote_plus(next(iter(FOUND_USEFUL)))}"
    _introduce(you, links["lasting"])
    if browser:
        open_browser(links["once"] + first_search)
    while True:
        network.check()
        time.sleep(0.2)


def _introduce(you: Node, link: str) -> None:
    click.echo(
        "\nYou share the help topics, and keep the developer tools private. Two simulated colleagues share"
        "\nthe other modules. Their simulated reading has moved these hits (a real group needs three readers):\n"
    )
    click.secho(f"  {'search for':<18}{'hit':<18}{'text':>5}{'P/G':>5}{'G/G':>5}", bold=True)
    for query, useful in FOUND_USEFUL.items():
        places = [place_of(useful, hits_for(you, query, rank)) or "-" for rank in ("text", "pg", "gg")]
        click.echo(f"  {query:<18}{useful:<18}{''.join(f'{place:>5}' for place in places)}")
    click.echo(f"\nOpen {click.style(link, bold=True)}")
    click.echo(f'In another terminal: spina search --home "{you.home.path}" {next(iter(FOUND_USEFUL))}')
    click.echo("Ctrl-C stops it all and erases its files.")
