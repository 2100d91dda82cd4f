import click

from protocol.errors import Unreachable
from spina.cli import home_option, json_option


@click.command("contribute")
@json_option
@home_option
def command(as_json: bool) -> None:
    """Send what is pending to the group now, and wait for the acknowledgement.

    `spina history pending` shows exactly what that is.
    """
    from spina.connection import Connection
    from spina.results import print_json

    reply = Connection.to().post("/api/contribute")
    if as_json:
        print_json(reply)
    elif reply["sent"] or not reply["waiting"]:
        click.echo(f"The group acknowledged {reply['sent']:,} votes." if reply["sent"] else "Nothing was pending.")
    if reply["waiting"]:
        raise Unreachable(
            f"{reply['waiting']:,} votes were last sent to a former ultra-peer, which may have counted them; "
            "they are kept, and settled when it is back"
        )
