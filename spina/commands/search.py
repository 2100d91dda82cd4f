from typing import Any

import click

from spina.cli import home_option, json_option


# An unknown option is part of the query, so that `spina search budget -draft` works as it reads.
@click.command("search", context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="QUERY", nargs=-1)
@json_option
@click.option("--limit", type=int, help="How many hits (10).")
@click.option("--offset", type=int, help="How many to pass over first (0).")
@click.option("--local", "scope", flag_value="local", help="Search only this computer.")
@click.option("--network", "scope", flag_value="network", help="Search the network, whatever your default is.")
@click.option("--rank", metavar="MODE", help="default, text, pp, pg, gg, semantic or joint.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), help="By date, the newest come first.")
@click.option("--task", help="What you are working on.")
@click.option("--like", multiple=True, metavar="ID", help="More like this hit.")
@click.option("--unlike", multiple=True, metavar="ID", help="Not this hit.")
@click.option("--diverse", is_flag=False, flag_value="default", metavar="[METHOD]", help="Cover the query's meanings.")
@click.option("--stalls", is_flag=True, default=None, help="Lay the hits out by meaning or subtopic.")
@click.option("--stall", metavar="LABEL", help="Only the hits of this stall.")
@click.option("--budget", type=int, metavar="N", help="Ask only the N most promising peers; the result is approximate.")
@click.option("--why", is_flag=True, help="Say what moved each hit, and give its id.")
@home_option
def command(words: tuple[str, ...], as_json: bool, why: bool, **parameters: Any) -> None:
    """Search through the running peer.

    A QUERY is words, "phrases", +required, -excluded, OR, prefix*, and the filters name:, type:, in:, peer:, author:,
    after: and before:.
    """
    from spina.connection import Connection
    from spina.results import print_json, print_results

    if not words and parameters["diverse"] not in (None, "default"):  # In `--diverse jaguar`, that is the query.
        words, parameters["diverse"] = (parameters["diverse"],), "default"
    if not words:
        raise click.UsageError("Missing argument 'QUERY'.")
    if unknown := [word for word in words if word.startswith("--") and word[2:3].isalpha() and " " not in word]:
        raise click.NoSuchOption(unknown[0], ctx=click.get_current_context())
    reply = Connection.to().get("/api/search", q=" ".join(words), **parameters)
    print_json(reply) if as_json else print_results(reply, parameters["offset"] or 0, why=why)
