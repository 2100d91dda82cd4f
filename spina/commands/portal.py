import os
from typing import Any

import click

from spina.cli import home_option, json_option
from spina.terminal import plain


def _show(portal: dict[str, Any]) -> None:
    url = portal["url"]
    click.echo(
        f"The portal is at {url}" if url else "The portal is off; turn it on with `spina peer --portal HOST:PORT`."
    )
    lines = [plain(f"  {collection['title']}: {collection['path']}") for collection in portal["collections"]]
    click.echo("\n".join(lines) or "Nothing is published. Choose a shared folder with `spina portal publish PATH`.")


def _change(path: str, **fields: object) -> None:
    from spina.connection import Connection

    place = os.fsencode(os.path.abspath(path)).decode(errors="replace")  # noqa: PTH100
    _show(Connection.to().post("/api/portal", {"path": place, **fields}))


@click.group("portal", invoke_without_command=True)
@json_option
@home_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List and change what the running peer publishes to patrons."""
    from spina.connection import Connection
    from spina.results import print_json

    if not context.invoked_subcommand:
        (print_json if as_json else _show)(Connection.to().get("/api/portal"))


@command.command()
@click.argument("path")
@click.option("--title", default="", help="What patrons see the collection as (the folder's name).")
@home_option
def publish(path: str, title: str) -> None:
    """Let anyone who reaches the portal search, read and download a shared folder."""
    _change(path, title=title)


@command.command()
@click.argument("path")
@home_option
def withdraw(path: str) -> None:
    """Take a collection off the portal at once. It stays shared with members."""
    _change(path, published=False)
