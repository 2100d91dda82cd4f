import click

from spina.cli import Commands


@click.group("eval", cls=Commands, package=__name__)
def command() -> None:
    """Measure ranking on test data."""
