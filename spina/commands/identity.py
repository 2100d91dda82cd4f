import click

from spina.cli import home_option


@click.command("identity")
@click.option("--new", is_flag=True, help="Leave the network and become a new member. Folders and history stay.")
@home_option
def command(new: bool) -> None:
    """Show this node's identity, or give a stopped peer a new one, as a copied home needs."""
    from protocol.errors import BadInput
    from spina.identity import renounce
    from spina.terminal import plain
    from storage.credentials import Credentials
    from storage.home import Home

    home = Home()
    if not (home.path / "key.pem").exists():
        raise BadInput(f"no node has run on {home.path}; give its --home")
    if new:
        with home.claimed():
            renounce(home)
        click.echo("This peer has a new identity. Join with `spina peer --join INVITATION`.")
    elif (credentials := Credentials(home)).enrolled:
        enrolment = credentials.identity.enrolment
        click.echo(plain(f"{credentials.id}: {credentials.notice.your_name or enrolment.name}, {enrolment.role}"))
    else:
        click.echo(f"{credentials.id}: not in a network")
