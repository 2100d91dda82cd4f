import sys
from pathlib import Path

import click

from spina.cli import json_option
from spina.commands.eval._output import OUTPUT


@click.command("retrieval")
@click.argument("collection", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--rank", metavar="MODE", default="default", help="The mode of --run. semantic and joint add meaning.")
@click.option("--run", type=OUTPUT, help="Write the TREC run of --rank.")
@click.option("--peers", type=click.IntRange(1, 256), default=1, help="Spread the documents over this many peers.")
@click.option("--budget", type=click.IntRange(1), help="Ask at most this many of the peers.")
@click.option("--languages", metavar="CODES", help="Such as de or en,fr (default: detect one).")
@click.option("--model", metavar="NAME", help="A folder or hub name of the embedding model.")
@click.option("--embeddings", type=OUTPUT, help="Keep the documents' embeddings in this file, for the next run.")
@json_option
def command(
    collection: Path,
    rank: str,
    run: Path | None,
    peers: int,
    budget: int | None,
    languages: str | None,
    model: str | None,
    embeddings: Path | None,
    as_json: bool,
) -> None:
    """Measure ranking with no history, by nDCG@10 against baselines.

    COLLECTION holds corpus.jsonl, queries.jsonl and qrels/test.tsv, as in BEIR.
    """
    import asyncio
    import tempfile

    import msgspec

    from peer.meaning.models import DEFAULT_MODEL
    from peer.text.analyser import language_codes
    from spina.evaluation import retrieval
    from spina.evaluation.collection import Collection, indexed

    if rank not in retrieval.RANKS:
        raise click.UsageError(f"{rank!r} is not a mode; choose from {', '.join(retrieval.RANKS)}.")
    if budget and peers == 1:
        raise click.UsageError("--budget limits how many peers are asked; give --peers too.")
    judged = Collection.read(collection)
    codes = language_codes(languages or retrieval.language_in(judged))
    embedded = rank in ("semantic", "joint") or bool(model or embeddings)

    async def search(scratch: Path) -> tuple[list[retrieval.Trial], str]:
        async with indexed(judged.records, codes) as index:
            trials = retrieval.trials_of(judged, index, codes)
            routing = await retrieval.spread(trials, judged, index, codes, peers, budget or 0) if peers > 1 else ""
            if embedded:
                await retrieval.embed(trials, index, model or DEFAULT_MODEL, embeddings or scratch / "e.db", _progress)
            return trials, routing

    with tempfile.TemporaryDirectory(prefix="spina-") as scratch:
        trials, routing = asyncio.run(search(Path(scratch)))
    runs = {name: retrieval.run_of(trials, how) for name, how in retrieval.rankings(rank, embedded=embedded).items()}
    rows = retrieval.table(runs, judged.judgments)
    if run:
        run.write_text("".join(retrieval.trec_lines(runs[rank], rank)), encoding="utf-8")
    sizes = {"documents": len(judged.records), "queries": len(trials), "languages": codes}
    if as_json:
        click.echo(msgspec.json.encode(sizes | {"ndcg@10": rows, "routing": routing}))
        return
    click.echo(f"{len(judged.records):,} documents ({', '.join(codes)}) and {len(trials):,} queries.")
    click.echo("p is from a paired randomisation test against the text order.\n")
    click.echo(f"{'ranking':12}{'nDCG@10 [95% interval]':24}{'gain':>7}{'p':>8}{'better':>8}{'worse':>7}")
    for name, row in rows.items():
        against = f"{row.ndcg - rows['text'].ndcg:+7.3f}{row.p:8.4f}{row.better:8}{row.worse:7}" * (name != "text")
        click.echo(f"{name:12}{f'{row.ndcg:.3f} [{row.low:.3f}, {row.high:.3f}]':24}{against}".rstrip())
    if routing:
        click.echo(f"\n{routing}")


def _progress(done: int, total: int) -> None:
    if sys.stderr.isatty():
        click.echo(f"\rEmbedded {done:,} of {total:,} documents", nl=done == total, err=True)
