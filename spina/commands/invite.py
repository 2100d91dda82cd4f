import click

from spina.cli import home_option


@click.command("invite")
@click.option("--role", type=click.Choice(["peer", "standby", "ultrapeer"]), default="peer", help="Of the new member.")
@click.option("--person", default="", help="Whose device it is. Give each of a person's devices the same.")
@click.option("--name", default="", help="What the new member is called (its own choice).")
@click.option("--days", type=click.FloatRange(0, 365), default=7, help="Until it expires (7).")
@home_option
def command(role: str, person: str, name: str, days: float) -> None:
    """Print an invitation that lets one new member join. Run it on an ultra-peer."""
    import asyncio
    import math

    from protocol.errors import BadInput
    from storage.home import Home
    from storage.members import Offer
    from ultrapeer.inviting import invite

    if math.isnan(days):
        raise BadInput("--days takes a number")
    if not all(text.isprintable() and len(text) <= 60 for text in (person, name)):
        raise BadInput("a name takes up to 60 printable characters")
    home, offer = Home(), Offer(role, name.strip(), person.strip())  # type: ignore[arg-type]
    click.echo(asyncio.run(invite(home, offer, days * 86_400)))
    if home.read_json("peer.json"):
        click.echo("This is a standby, so the invitation works only while it leads the group.", err=True)
