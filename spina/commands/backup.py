from pathlib import Path

import click

from spina.cli import home_option


@click.command("backup")
@click.argument("target", metavar="[FILE|FOLDER]", type=click.Path(path_type=Path), default=".")
@home_option
def command(target: Path) -> None:
    """Save a node's state, also while it runs, and print the file's name.

    The file holds the node's keys, and a peer's the text of its private folders. It is not encrypted.
    """
    from spina.operations.backup import back_up
    from spina.terminal import plain
    from storage.home import Home

    click.echo(plain(str(back_up(Home(), target))))
