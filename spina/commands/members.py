import sys
import time

import click

from spina.cli import home_option, json_option
from spina.terminal import plain


@click.group("members", invoke_without_command=True)
@json_option
@home_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the network's members. On an ultra-peer, also rename and revoke them."""
    if context.invoked_subcommand:
        return
    from spina.connection import Connection
    from spina.results import print_json

    reply = Connection.to(any_role=True).get("/api/members")
    if as_json:
        print_json(reply)
        return
    for member in reply["members"]:
        since = time.strftime(" since %Y-%m-%d %H:%M", time.localtime(member["seen"])) if member["seen"] else ""
        state = "revoked" if member["revoked"] else "online" if member["online"] else f"away{since}"
        shares = f"{member['documents']:,} documents{', mirrored' * member['mirrored']}" if member["documents"] else ""
        details = filter(None, [member["person"], member["role"], f"group {member['group']}", state, shares])
        click.echo(plain(f"{member['name']:<24} {', '.join(details)}"))


@command.command()
@click.argument("who")
@click.argument("name")
@home_option
def rename(who: str, name: str) -> None:
    """Give the member WHO a new NAME."""
    from spina.connection import Connection

    renamed = Connection.to(admin=True).post("/api/members/rename", {"who": who, "name": name})
    click.echo(f"Renamed to {plain(renamed['name'])}.")


@command.command()
@click.argument("who")
@click.option("--dry-run", is_flag=True, help="Only say who and what would leave.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@home_option
def revoke(who: str, dry_run: bool, yes: bool) -> None:
    """Put a member, or all of a person's devices, out of the network for good."""
    from spina.connection import Connection

    ultrapeer = Connection.to(admin=True)
    effect = ultrapeer.post("/api/members/revoke", {"who": who, "dry_run": True})
    click.echo(plain(f"Revoking {', '.join(effect['names'])} takes {effect['documents']:,} documents off the network."))
    if effect["dependants"]:
        mend = "Unless a standby takes over, each must move with `spina peer --ultrapeer HOST:PORT`."
        click.echo(f"It is the ultra-peer of {effect['dependants']:,} peers. {mend}")
    if not dry_run and (yes or not sys.stdin.isatty() or click.confirm("It cannot be undone. Revoke?")):
        ultrapeer.post("/api/members/revoke", {"who": who})
        click.echo("Revoked.")
