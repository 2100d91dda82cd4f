"""`spina map`: the search map of click logs, or of one's own history."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from protocol.errors import BadInput
from spina.cli import home_option, json_option
from spina.results import print_json
from spina.terminal import plain

if TYPE_CHECKING:
    from peer.map.logs import Log
    from peer.map.survey import LogFigures

_MOST_LOGS = 4
_PEAKS_PRINTED = 5

language_option = click.option(
    "--language", default="en", show_default=True, help="The language that a log's words are stemmed in."
)


@click.command("map")
@click.argument("files", metavar="[CLICKS.jsonl]...", nargs=-1, type=click.Path(True, dir_okay=False, path_type=Path))
@click.option(
    "--out",
    metavar="FILE.html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where to write the page (default: search-map.html, or nowhere with --json).",
)
@click.option("--merge", is_flag=True, help="Treat the files as parts of one log instead of comparing them.")
@language_option
@json_option
@home_option
def command(files: tuple[Path, ...], out: Path | None, merge: bool, language: str, as_json: bool) -> None:
    """Map the paths that searches took, as one HTML page.

    Give one log to map it, several to compare them side by side, or none to map your own history.
    A log has one JSON record a line: clicks (user, time, query, doc, text), or UBI queries and events.
    """
    import msgspec

    from peer.map.logs import Log, read_logs
    from peer.map.page import map_page, plotting_library
    from peer.map.survey import Survey
    from peer.text.analyser import language_codes

    language = language_codes(language)[0]
    if out := out or (None if as_json else Path("search-map.html")):
        plotting_library()
        _check_writable(out, files)
    logs = read_logs(files) if files else [_own_history()]
    if merge:
        logs = [Log(" + ".join(log.name for log in logs), [each for log in logs for each in log.clicks])]
    if len(logs) > _MOST_LOGS:
        raise BadInput(f"at most {_MOST_LOGS} logs can be compared; add --merge if these are parts of one log")

    survey = Survey(logs, language)
    if out:
        page = map_page(survey)
        out.touch(0o600)  # it holds people's queries
        out.write_bytes(page.html.encode())
    if as_json:
        print_json(msgspec.to_builtins(survey.figures))
        return
    for log in survey.figures.logs:
        _print(log)
    click.echo(plain(survey.figures.message or f"The map is in {out}"))


def _own_history() -> "Log":
    import asyncio

    from peer.map.own import stored_log
    from storage.home import Home

    return asyncio.run(stored_log(Home().path))


def _check_writable(out: Path, files: tuple[Path, ...]) -> None:
    if not out.parent.is_dir():
        raise BadInput(f"the folder {out.parent} does not exist; make it, or choose another --out")
    if out.suffix == ".jsonl" or (out.exists() and any(map(out.samefile, files))):
        raise BadInput(f"the page would replace the log {out}; give --out a name that ends in .html")


def _print(log: "LogFigures") -> None:
    rough = "no jumps" if log.roughness is None else f"roughness {log.roughness:.3f} ({log.refitted:.3f} refitted)"
    click.echo(plain(f"{log.name}: {log.clicks:,} clicks in {log.streams:,} streams, {rough}"))
    for peak in log.peaks[:_PEAKS_PRINTED]:
        click.echo(plain(f"  peak {peak.height:.2f}  {peak.query}  ->  {peak.to}"))
