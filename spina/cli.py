"""The `spina` command. It imports only the subcommand that is run, so that each starts quickly."""

import gc
import importlib
import os
import sys
from typing import Any

import click

from geometry.tuning import tune_numpy
from protocol.errors import SpinaError


class Commands(click.Group):
    """The subcommands are the modules of a package, each with its `command`."""

    def __init__(self, *args: Any, package: str, **options: Any) -> None:
        super().__init__(*args, **options)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        (folder,) = importlib.import_module(self.package).__path__
        return sorted(name.removesuffix(".py") for name in os.listdir(folder) if name[0] != "_")  # noqa: PTH208

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{cmd_name}").command
        return command


def _remember_home(_context: click.Context, _option: click.Parameter, home: str | None) -> None:
    if home:
        os.environ["SPINA_HOME"] = home


home_option = click.option(
    "--home",
    metavar="FOLDER",
    expose_value=False,
    callback=_remember_home,
    help="Where this node keeps its state (default: $SPINA_HOME, or your user data folder).",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def join_options(command: Any) -> Any:
    from_file = click.option("--join-file", metavar="FILE", help="Read the invitation from a file.")
    return click.option("--join", metavar="INVITE", help="Join a network; ignored once enrolled.")(from_file(command))


@click.group(cls=Commands, package="spina.commands", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="spina")
@home_option
def spina() -> None:
    """Search what your colleagues share, without anyone uploading a file."""


def main() -> None:
    tune_numpy()
    try:
        sys.exit(spina(prog_name="spina", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(f"{error.format_message()} See `{error.ctx.command_path if error.ctx else 'spina'} --help`.", 2)
    except (SpinaError, OSError, click.ClickException) as error:
        _fail(str(error), 1)
    except click.Abort:
        sys.exit(130)
    finally:
        gc.freeze()  # Collecting every module on the way out would take a tenth of a search's time.


def _fail(message: str, status: int) -> None:
    from spina.terminal import plain

    click.echo(f"spina: {plain(message)}", err=True)
    sys.exit(status)
