"""`spina eval behaviour`: ranking by behaviour, measured on a log of real people's searches."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from protocol.errors import BadInput
from spina.cli import json_option
from spina.commands.eval._output import OUTPUT

if TYPE_CHECKING:
    from spina.evaluation.behaviour.measures import Result

_HEADINGS = {
    "pages": "nDCG@10 of result pages",
    "visits": "Pair accuracy of single visits",
    "pooling": "nDCG@10 of the default, by how evidence is pooled",
}


@click.command("behaviour")
@click.argument("log", metavar="LOG.tsv", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--scores", type=OUTPUT, help="Write a TSV with the scores pp, pg, gg and default of each row.")
@click.option("--pooling", is_flag=True, help="Also pool evidence by queries and over everything, without the tasks.")
@click.option("--curve", type=OUTPUT, help="Draw the gain against the number of contributors in this SVG file.")
@click.option("--dishonest", is_flag=True, help="Let one member among ten lie about results from below place 20.")
@json_option
def command(log: Path, scores: Path | None, pooling: bool, curve: Path | None, dishonest: bool, as_json: bool) -> None:
    """Measure ranking by behaviour against baselines.

    LOG.tsv has a row for each result shown, with the columns user, page, doc and opened, and any of task, query, rank,
    dwell_s, scroll_depth, scroll_turns, label and visit_label.
    """
    from spina.evaluation.behaviour.curve import draw
    from spina.evaluation.behaviour.log import Log
    from spina.evaluation.behaviour.measures import Evaluation

    for output in filter(None, (scores, curve)):
        if output.exists() and output.samefile(log):
            raise BadInput(f"that would replace the log {output}; choose another file to write")
    evaluation = Evaluation(Log.read(log))
    if scores:
        scores.write_bytes(evaluation.scores_tsv().encode())
    tables = {"pages": evaluation.page_table(), "visits": evaluation.visit_table()}
    if pooling:
        tables["pooling"] = evaluation.pooling_table()
    gains = evaluation.curve() if curve else {}
    if curve and not gains:
        raise BadInput(f"{log} has no labelled task that three people did, so there is no curve; leave out --curve")
    if curve:
        curve.write_text(draw(gains, log.stem), encoding="utf-8")
    lies = evaluation.deceptions() if dishonest else {}

    if as_json:
        figures: dict[str, Any] = {
            name: {result.method: result.score._asdict() | {"p": result.p} for result in table}
            for name, table in tables.items()
        }
        figures["differences"] = evaluation.differences()
        figures["curve"] = {members: gain._asdict() for members, gain in gains.items()}
        click.echo(json.dumps(figures | {"dishonest": lies}))
        return
    for name, table in tables.items():
        _print(_HEADINGS[name], table)
    click.echo("Share of pages whose first three results differ")
    for pair, share in evaluation.differences().items():
        click.echo(f"  {pair:20}{share:.3f}")
    if lies and not lies["attempts"]:
        click.echo("\nNo page has results below place 20 for a dishonest member to lift.")
    elif lies:
        click.echo("\nOne dishonest member reached the top 3 in {successes} of {attempts} attempts".format(**lies))
    if gains:
        click.echo("\nGain over the engine's order, by the number of other members")
        for members, gain in gains.items():
            click.echo(f"  {members:<20}{gain}")


def _print(heading: str, table: "list[Result]") -> None:
    if not table:
        click.echo(f"{heading}: the log has no labels for this\n")
        return
    click.echo(f"{heading}, with 95% intervals and paired tests against {table[0].method}")
    for row, result in enumerate(table):
        click.echo(f"  {result.method:20}{result.score}" + (f"  p={result.p:.4f}" if row else ""))
    click.echo()
