from typing import TYPE_CHECKING, Any, TextIO

import click

from spina.cli import home_option
from spina.terminal import plain

if TYPE_CHECKING:
    from storage.home import Home
    from storage.opensearch.setting import Setting

_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True)


@click.command("opensearch")
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--user", metavar="NAME", help="Log in as this user; the password is asked for.")
@click.option("--password-file", type=click.File(encoding="utf-8-sig"), help="Read the password from a file, or -.")
@click.option("--ca-file", type=_FILE, help="Trust this certificate authority instead of the public ones.")
@click.option("--cert-file", type=_FILE, help="Log in with this client certificate.")
@click.option("--key-file", type=_FILE, help="The client certificate's key, if it is in a file of its own.")
@click.option("--prefix", metavar="NAME", help="The index is called NAME-<this peer's id> (spina).")
@click.option("--shards", type=click.IntRange(1, 1024), help="How many shards a new index has (1).")
@click.option("--allow-http", is_flag=True, help="Allow plain http beyond this computer.")
@click.option("--off", is_flag=True, help="Take the index back into SQLite, and delete it from the cluster.")
@home_option
def command(urls: tuple[str, ...], password_file: TextIO | None, off: bool, **options: Any) -> None:
    """Keep the index of the shared folders in an OpenSearch cluster. Private folders always stay on this computer.

    Each URL is a node of the one cluster. The peer moves its index when it next starts. With no URL, say how it is set.
    """
    from storage import settings
    from storage.home import Home
    from storage.opensearch.setting import FILE, Setting

    home, given = Home(), {name: value for name, value in options.items() if value}
    if (off and urls) or (not urls and (given or password_file)) or (password_file and not options["user"]):
        raise click.UsageError("Give the cluster's URL with all of its options, or --off alone.")
    old = settings.load(home, FILE, Setting)
    if not urls and not (off and old.urls):
        return click.echo(plain(_described(home, old)))
    if off:
        new = old
        new.leaving = True
    else:
        new = Setting(list(urls), **given)
        if new.user:
            typed = password_file.read() if password_file else click.prompt("Password", hide_input=True, err=True)
            new.password = typed.rstrip("\r\n")
        click.echo(plain(f"OpenSearch {_version(new)} answers."))
        if old.urls and (old.prefix != new.prefix or set(old.urls).isdisjoint(urls)):
            click.echo(plain(f"Any index {old.index_of('*')} that this peer made at {old.urls[0]} is left as it is."))
    home.path.mkdir(0o700, parents=True, exist_ok=True)
    settings.save(home, FILE, new)
    when = "Restart the peer, and it" if home.read_json("daemon.json") else "When the peer starts, it"
    return click.echo(f"{when} moves its shared index {'back to this computer' if off else 'to the cluster'}.")


def _version(setting: "Setting") -> str:
    from storage.opensearch.cluster import Cluster

    return Cluster(setting, "").version()


def _described(home: "Home", setting: "Setting") -> str:
    from protocol.errors import Unreachable
    from spina.connection import Connection

    if not setting.urls or setting.leaving:
        return "No cluster is set: the whole index is kept on this computer."
    said = f"The shared index is kept at {', '.join(setting.urls)}{f', as {setting.user}' * bool(setting.user)}."
    try:
        status = Connection.to(home).get("/api/status")["opensearch"]
    except Unreachable:
        return said
    if not status:
        return f"{said} Restart the peer to move it there."
    problem = "" if status["searchable"] else " It cannot be searched now; `spina status` says why."
    return f"{said} {status['index']} has {status['documents']:,} documents; {status['waiting']:,} are to go.{problem}"
