import click

from spina.cli import home_option, json_option
from spina.terminal import plain


@click.command("groups")
@click.option("--move", metavar="NAME", help="Move this peer to that group.")
@json_option
@home_option
def command(move: str | None, as_json: bool) -> None:
    """List the network's groups by how well they fit your documents. The fit is worked out on this computer."""
    from spina.connection import Connection
    from spina.results import print_json

    peer = Connection.to()
    reply = peer.post("/api/groups/move", {"group": move}) if move else peer.get("/api/groups")
    if as_json:
        print_json(reply)
    elif move:
        click.echo(f"Moving to {plain(reply['group'])}.")
    else:
        for group in reply["groups"]:
            mine = " (yours)" * group["mine"]
            click.echo(f"{plain(group['name']):<24} fit {group['fit']:.2f}, {group['documents']:,} documents{mine}")
