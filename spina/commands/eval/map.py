"""`spina eval map`: how well the search map cuts, predicts and refits."""

from pathlib import Path

import click

from spina.cli import json_option
from spina.commands.map import language_option
from spina.results import print_json


@click.command("map")
@click.argument(
    "files", metavar="CLICKS.jsonl...", nargs=-1, required=True, type=click.Path(True, dir_okay=False, path_type=Path)
)
@click.option("--dimensions", type=click.IntRange(1, 8), default=2, show_default=True, help="Of the map, besides time.")
@language_option
@json_option
def command(files: tuple[Path, ...], dimensions: int, language: str, as_json: bool) -> None:
    """Measure the search map on click logs: cuts, next-click prediction and refitting, with users held out."""
    import msgspec

    from peer.map.logs import read_logs
    from peer.text.analyser import language_codes
    from spina.evaluation.map import evaluate
    from spina.terminal import plain

    language = language_codes(language)[0]
    reports = {log.name: evaluate(log.clicks, dimensions, language) for log in read_logs(files)}
    if as_json:
        print_json(msgspec.to_builtins(reports))
        return
    for name, report in reports.items():
        click.echo(plain(f"{name}: {report.clicks:,} clicks by {report.users:,} users"))
        if cuts := report.cuts:
            scores = f"F1 {cuts.f1:.3f} (precision {cuts.precision:.3f}, recall {cuts.recall:.3f})"
            click.echo(f"  cuts       {scores} on {cuts.boundaries:,} boundaries, with sessions joined end to end")
        else:
            click.echo("  cuts       not measured: nobody has two sessions")
        for figure, change in (("roughness", report.roughness), ("slope", report.slope)):
            click.echo(f"  {figure:<10} {change.before:.3f} before refitting, {change.after:.3f} after")
        click.echo(f"  next click {report.predictable:,} of {report.steps:,} steps go to a document that others opened")
        click.echo(f"    {'predictor':<10} {'MRR [95%]':<20} top 1  top 5  p against nearest")
        for predictor, row in report.predictors.items():
            mrr = f"{row.mrr:.3f} [{row.low:.2f}, {row.high:.2f}]"
            click.echo(f"    {predictor:<10} {mrr:<20} {row.top_1:.3f}  {row.top_5:.3f}  {row.p:.3f}")
