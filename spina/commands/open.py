import click

from spina.cli import home_option


@click.command("open")
@click.option("--print", "only_print", is_flag=True, help="Print a link that lets a browser in, and open nothing.")
@home_option
def command(only_print: bool) -> None:
    """Open the running peer's web app. Whoever has the link can read all that you index."""
    from spina.browser import open_browser
    from spina.connection import Connection

    links = Connection.to().post("/api/ticket")
    if only_print or not open_browser(links["once"]):
        click.echo(links["lasting"])
