from pathlib import Path

import click

from spina.cli import home_option
from spina.terminal import plain

_STEPS = """The extension is ready in {folder}

1. In Chrome, Chromium, Edge or Brave, open chrome://extensions and turn on "Developer mode".
2. Press "Load unpacked", and choose that folder.
3. On a site that you want SPINA to remember, press the extension's button and turn it on.

It is off on every other site, and in private windows. Run this again, and reload the extension,
after an upgrade or a change of the peer's port."""


@click.command("extension")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Where to put it. [default: in the home]")
@home_option
def command(out: Path | None) -> None:
    """Prepare the browser extension for the running peer, and say how to load it."""
    from peer.extension import install
    from spina.connection import Connection
    from storage.home import Home

    home = Home()
    folder = out.absolute() if out else home.path / "extension"
    install(folder, home, Connection.to().get("/api/status")["url"])
    click.echo(_STEPS.format(folder=plain(str(folder))))
