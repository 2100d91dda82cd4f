import click

from spina.cli import home_option


@click.group("service")
def command() -> None:
    """Start the peer whenever you log in."""


@command.command()
@click.option("--dry-run", is_flag=True, help="Only list the files that it would write and the commands it would run.")
@home_option
def install(dry_run: bool) -> None:
    """Start the peer now and at each login, with its remembered flags, and add a launcher that opens the app."""
    from spina.service.choosing import plan_for
    from storage.home import Home

    home = Home()
    plan = plan_for(home)
    if dry_run:
        lines = [*(f"write {path}" for path in plan.files), *(f"run {' '.join(step)}" for step in plan.start)]
        return click.echo("\n".join(lines))
    plan.uninstall()
    with home.claimed():  # Fails while a peer runs in a terminal, as the service's would.
        pass
    plan.install()
    click.echo("The peer starts now and at each login. Open it from your applications, or with `spina open`.")
    return click.echo(f"Its log: {plan.log}" if plan.log else "If it does not come up, run `spina doctor`.")


@command.command()
@home_option
def uninstall() -> None:
    """Stop the peer, and remove the service and the launcher. The index and settings stay."""
    from spina.service.choosing import plan_for
    from storage.home import Home

    click.echo("Removed." if plan_for(Home()).uninstall() else "No service is installed for this home.")
