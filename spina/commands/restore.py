from pathlib import Path

import click

from spina.cli import home_option

_ULTRAPEER = """\
Start it with `spina ultrapeer`. It was at {addresses}; if it has moved, add --listen and --advertise.
Members then follow through a standby, or with `spina peer --ultrapeer HOST:PORT`.
Open invitations are void. Revoke again anyone revoked since, unless a standby or another group knows of it."""
_PEER = "Start it with `spina peer`, and never run the original again. Its folders are expected at their old paths."


@click.command("restore")
@click.argument("backup", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@home_option
def command(backup: Path) -> None:
    """Bring a node back from `spina backup`, into an empty home."""
    import time

    from spina.operations.restore import restore
    from storage.home import Home
    from storage.settings import load
    from ultrapeer.settings import FILE, Settings

    home = Home()
    made = time.strftime("%Y-%m-%d %H:%M", time.localtime(restore(backup, home)))
    click.echo(f"Restored {home.path} as it was on {made}.")
    server = load(home, FILE, Settings)
    click.echo(
        _ULTRAPEER.format(addresses=server.advertise or server.listen) if home.read_json(FILE) is not None else _PEER
    )
