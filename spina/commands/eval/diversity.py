from pathlib import Path

import click

from spina.cli import json_option
from spina.commands.eval._output import OUTPUT


@click.command("diversity")
@click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", metavar="NAME", help="Measure only this method (default: all).")
@click.option("--run", type=OUTPUT, help="Write the TREC run of --method, or of the default method.")
@click.option("--simulate", is_flag=True, help="Look for a cluster of 2 among 1,000 simulated documents.")
@click.option("--plot", type=OUTPUT, help="Simulate, and draw the outcome in this SVG file.")
@json_option
def command(
    folder: Path | None, method: str | None, run: Path | None, simulate: bool, plot: Path | None, as_json: bool
) -> None:
    """Measure how well results cover the meanings of ambiguous queries.

    FOLDER holds topics.txt, results.txt and STRel.txt, as the AMBIENT collection does.
    """
    if not (simulate or plot):
        if not folder:
            raise click.UsageError("Give a FOLDER of judged results, or --simulate.")
        _measure(folder, method, run, as_json)
    elif folder or method or run:
        raise click.UsageError("The simulation makes its own documents: leave out FOLDER, --method and --run.")
    else:
        _simulate(plot, as_json)


def _measure(folder: Path, method: str | None, run: Path | None, as_json: bool) -> None:
    import msgspec

    from peer.ranking.diversity import DEFAULT, METHODS
    from spina.evaluation.diversity import ENGINE, evaluate, trec_run
    from spina.evaluation.diversity_topics import read_topics

    topics = read_topics(folder)
    report = evaluate(topics, [method] if method else METHODS)
    if run:
        run.write_text(trec_run(topics, method or DEFAULT), encoding="utf-8")
    if as_json:
        click.echo(msgspec.json.encode(report))
        return
    click.echo(f"{report.topics} topics; p is from a paired randomisation test against the engine's order\n")
    click.echo(f"{'method':20}{'subtopic recall@10':22}alpha-nDCG@10")
    for name, coverage in report.methods.items():
        recall, gain = (
            f"{figure.mean:.3f}" + ("" if name == ENGINE else f"  p={figure.p:.4f}")
            for figure in (coverage.recall, coverage.alpha_ndcg)
        )
        click.echo(f"{name + ' (default)' * (name == DEFAULT):20}{recall:22}{gain}")
    agreement = report.agreement
    click.echo(f"\nAdjusted Rand index against the judged subtopics, with {agreement.count:.1f} groups a topic")
    click.echo(f"{'k-means on tf-idf':20}{agreement.k_means:.3f}")
    click.echo(f"{'stalls':20}{agreement.stalls.mean:.3f}  p={agreement.stalls.p:.4f}")


def _simulate(plot: Path | None, as_json: bool) -> None:
    import json

    from spina.evaluation import diversity_simulation as simulation

    curves = simulation.simulate()
    if plot:
        plot.write_text(simulation.plot(curves), encoding="utf-8")
    needs = {way: simulation.needed(curve) for way, curve in curves.items()}
    if as_json:
        click.echo(json.dumps(needs))
        return
    click.echo(f"Documents needed to meet the rare cluster with {simulation.CONFIDENCE:.0%} confidence")
    for way, count in needs.items():
        click.echo(f"{way:28}{count:5}")
