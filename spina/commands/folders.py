import os
import sys
from pathlib import Path
from typing import Any

import click

from protocol.errors import BadInput
from spina.cli import home_option, json_option
from spina.terminal import plain


def _post(route: str, path: str | None = None, **fields: object) -> Any:
    from spina.connection import Connection

    place = {} if path is None else {"path": os.fsencode(os.path.abspath(path)).decode(errors="replace")}  # noqa: PTH100
    return Connection.to().post(f"/api/folders{route}", place | fields)


def _listed() -> dict[Path, dict[str, Any]]:
    from spina.connection import Connection

    return {Path(folder["path"]): folder for folder in Connection.to().get("/api/folders")["folders"]}


def _as_listed(path: str) -> Path:
    """A name need not be UTF-8, and the peer lists it as it can be shown."""
    return Path(os.fsencode(Path(path).resolve()).decode(errors="replace"))


def folder_lines(folder: dict[str, Any]) -> list[str]:
    kind = "mirrored" if folder["mirror"] else "shared" if folder["shared"] else "private"
    lines = [f"{kind:<9}{folder['path']} {folder['address']}{'' if folder['available'] else ' (unavailable)'}".rstrip()]
    lines += [f"  open to anyone on the portal, as {folder['published']}"] * bool(folder["published"])
    lines += [f"  {problem}" for problem in folder["problems"]]
    if folder["held"]:
        lines.append(f"  {folder['held_total']:,} held back as private; `spina folders confirm PATH` shares them:")
    return lines + [f"    {name}" for name in folder["held"]]


@click.group("folders", invoke_without_command=True)
@json_option
@home_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List and change the running peer's folders."""
    if not context.invoked_subcommand:
        context.invoke(listing, as_json=as_json)


@command.command("list")
@json_option
@home_option
def listing(as_json: bool) -> None:
    """List the folders."""
    from spina.connection import Connection
    from spina.results import print_json

    reply = Connection.to().get("/api/folders")
    lines = [plain(line) for folder in reply["folders"] for line in folder_lines(folder)]
    print_json(reply) if as_json else click.echo("\n".join(lines) or "None yet. Add one with `spina folders add PATH`.")


@command.command()
@click.argument("path")
@home_option
def add(path: str) -> None:
    """Index a folder, or a .jsonl file of records, privately."""
    _post("/add", path)
    click.echo("Added, as private.")


@command.command()
@click.argument("path")
@click.option("--dry-run", is_flag=True, help="Only list what it would expose.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--mirror/--no-mirror", default=None, help="Also keep a copy on an always-on peer (as it was).")
@click.option("--address", metavar="URL", help="Where colleagues reach the real files: smb:// or UNC.")
@home_option
def share(path: str, dry_run: bool, yes: bool, mirror: bool | None, address: str | None) -> None:
    """Let every member search, read and download what is in a folder."""
    exposes = _post("", path, shared=True, address=address, dry_run=True)["exposes"]
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in exposes["types"].items())
    lines = [f"Sharing {exposes['path']} exposes {exposes['files']:,} files, {exposes['size'] / 1e6:,.1f} MB: {kinds}"]
    names = exposes["names"] if dry_run else exposes["names"][:10]
    lines += [f"  {name}" for name in names]
    lines += [f"  and {exposes['files'] - len(names):,} more"] * (exposes["files"] > len(names))
    lines += [f"Stays private: {name}" for name in exposes["private_inside"] + exposes["held"]]
    click.echo("\n".join(map(plain, lines)))
    if not dry_run and (yes or not sys.stdin.isatty() or click.confirm("Share it with every member?")):
        if mirror is None:
            mirror = _listed().get(_as_listed(path), {}).get("mirror", False)
        _post("", path, shared=True, mirror=mirror, address=address)
        click.echo("Shared.")


@command.command()
@click.argument("path")
@home_option
def unshare(path: str) -> None:
    """Make a folder private at once, with all that is below it. It may be one inside a shared folder."""
    place, listed = _as_listed(path), _listed()
    if Path(path).is_file() and place not in listed:
        raise BadInput(f"{path} is a file; name it in a .spinaignore beside it, or move it to a private folder")
    inside = [other for other, folder in listed.items() if folder["shared"] and place in other.parents]
    chosen = [place] * any(map(place.is_relative_to, listed)) + inside
    if not chosen:
        raise BadInput(f"nothing at {path} is indexed; `spina folders` lists what is")
    for folder in chosen:
        _post("", str(folder))
        click.echo(plain(f"{folder} is private now."))


@command.command()
@click.argument("path")
@home_option
def remove(path: str) -> None:
    """Stop indexing a folder, and erase its stored text. Its files are not touched."""
    _post("/remove", path)
    click.echo("Removed, and its stored text is erased.")


@command.command()
@click.argument("path")
@home_option
def confirm(path: str) -> None:
    """Share the files at or below PATH that were held back for their tighter permissions."""
    click.echo(f"Shared {_post('/confirm', path)['confirmed']:,} more.")


@command.command()
@home_option
def rescan() -> None:
    """Look for changes now, and try the skipped files again."""
    _post("/rescan")
    click.echo("Up to date.")
