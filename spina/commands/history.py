"""`spina history`: the "My data" page in a terminal."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from protocol.errors import BadInput
from spina.cli import home_option, json_option
from spina.connection import Connection
from spina.results import print_json
from spina.terminal import plain

_NOT_FEATURES = ("id", "time", "title", "snippet", "closeness")


def _when(time: float) -> str:
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"


def _measures(features: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in features.items() if name not in _NOT_FEATURES)


def _print_keeping(reply: dict[str, Any]) -> None:
    state = "paused" if reply["paused"] else "on"
    click.echo(f"Recording is {state}. Reports are kept for {reply['retention_days']} days.")


@click.command("list")
@click.option("--limit", type=click.IntRange(0, 10_000), default=20, show_default=True, help="How many reports.")
@json_option
@home_option
def listing(limit: int, as_json: bool) -> None:
    """List the latest searches, with what was read."""
    reply = Connection.to().get("/api/history", limit=limit)
    if as_json:
        return print_json(reply)
    for report in reply["reports"]:
        task = f" [{report['task']}]" if report["task"] else ""
        heading = plain(f"{_when(report['time'])}  {report['query'] or '(no query)'}{task}")
        click.echo(f"{heading}  {click.style(plain(report['id']), dim=True)}")
        for visit in report["visits"]:
            click.echo(plain(f"    {visit['title'] or visit['id']}: {_measures(visit) or 'opened'}"))
    click.echo(f"{len(reply['reports']):,} of {reply['total']:,} reports. ", nl=False)
    return _print_keeping(reply)


@click.group("history", invoke_without_command=True, commands=[listing], params=listing.params)
@click.pass_context
def command(context: click.Context, /, **options: Any) -> None:
    """See, pause, export or erase what this peer has recorded about your reading."""
    if not context.invoked_subcommand:
        context.invoke(listing, **options)


@command.command()
@json_option
@home_option
def model(as_json: bool) -> None:
    """Show the reading model that is fitted to your visits."""
    reply = Connection.to().get("/api/history/model")
    if as_json:
        return print_json(reply)
    for feature in reply["features"]:
        click.echo("{name:14} usually {usual:6.2f} ({low:.2f} to {high:.2f}), weight {weight:+.2f}".format(**feature))
    whose = "rounded from yours" if reply["personal"] else "the same for everyone with few visits"
    return click.echo(f"Fitted to {reply['visits']:,} visits. A network search carries {reply['travels']}, {whose}.")


@command.command()
@json_option
@home_option
def pending(as_json: bool) -> None:
    """Show exactly what the next contribution holds. Words travel as hashes, and titles do not travel."""
    reply = Connection.to().get("/api/history/pending")
    if as_json:
        return print_json(reply)
    if reply["votes"]:
        click.echo("Time and scrolling are in standard deviations from your usual visit.")
    for vote in reply["votes"]:
        what = f"opened {_measures(vote['features'])}" if vote["opened"] else "shown"
        click.echo(
            plain(f"{vote['about'] or vote['pool']:18} {vote['document']}  expected {vote['expected']:.2f}, {what}")
        )
    return click.echo(
        f"{len(reply['votes']):,} votes are pending." if reply["contributing"] else "Contributing is off."
    )


@command.command()
@home_option
def pause() -> None:
    """Record nothing until you resume."""
    _print_keeping(Connection.to().post("/api/history/settings", {"paused": True}))


@command.command()
@home_option
def resume() -> None:
    """Record again."""
    _print_keeping(Connection.to().post("/api/history/settings", {"paused": False}))


@command.command()
@click.argument("days", type=click.IntRange(1, 36_500), required=False)
@home_option
def retention(days: int | None) -> None:
    """Keep reports for so many DAYS. Older ones are erased at once."""
    _print_keeping(Connection.to().post("/api/history/settings", {"retention_days": days}))


@command.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), required=False)
@home_option
def export(file: Path | None) -> None:
    """Write the history as UBI 1.3 records, to a new FILE or to standard output."""
    records = Connection.to().open("GET", "/api/history/export", {}).read()
    if not file:
        return click.echo(records, nl=False)
    if file.exists():
        raise BadInput(f"{file} exists already; choose another name")
    file.touch(0o600)
    file.write_bytes(records)
    return click.echo(plain(f"The history is in {file}"))


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@home_option
def adopt(file: Path) -> None:
    """Add your own UBI records to the history. They are never contributed."""
    from peer.extraction.decoding import decode

    reply = Connection.to().post("/api/history/import", {"records": decode(file.read_bytes())})
    click.echo("Imported {imported:,} reports; {known:,} were here already.".format(**reply))
    if reply["expired"]:
        click.echo(f"{reply['expired']:,} were too old to keep; raise `spina history retention` and import again.")


@command.command()
@click.option("--report", metavar="ID", help="Only this report.")
@click.option("--before", type=click.DateTime(["%Y-%m-%d"]), help="Only the reports from before this day.")
@click.option("--yes", is_flag=True, help="Do not ask before erasing everything.")
@home_option
def erase(report: str | None, before: datetime | None, yes: bool) -> None:
    """Erase the history and the bookmarks from the files on disk."""
    peer, everything = Connection.to(), report is None and before is None
    if everything and not yes and not (sys.stdin.isatty() and click.confirm("Erase all history and bookmarks?")):
        raise BadInput("nothing was erased; add --yes to erase everything")
    what = {"everything": everything, "report_id": report, "before": before and before.timestamp()}
    click.echo("Erased {erased:,} reports. {note}".format(**peer.post("/api/history/erase", what)))


@command.command()
@json_option
@home_option
def bookmarks(as_json: bool) -> None:
    """List your bookmarks."""
    reply = Connection.to().get("/api/bookmarks")
    if as_json:
        return print_json(reply)
    lines = [plain(f"{_when(mark['time'])}  {mark['id']}  {mark['title']}") for mark in reply["bookmarks"]]
    return click.echo("\n".join(lines) or "There are no bookmarks.")
