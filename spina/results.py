"""Prints a search's reply. Every piece of it may be another member's text."""

import datetime
import json
from typing import Any

import click

from spina.terminal import plain

_EPOCH_DAY, _LAST_DAY = datetime.date(1970, 1, 1).toordinal(), datetime.date.max.toordinal()


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=1))


def print_results(reply: dict[str, Any], offset: int, *, why: bool) -> None:
    for stall in reply["stalls"]:
        click.secho(f"{plain(stall['label'])} ({stall['size']})", bold=True, fg="cyan")
        for hit in stall["hits"]:
            click.echo(f"    {plain(hit['title'])}  {click.style(plain(hit['peer']), dim=True)}")
    if reply["stalls"]:
        click.echo("Narrow the search to one with --stall LABEL.\n")
    for place, hit in enumerate(reply["hits"], offset + 1):
        _print_hit(place, hit, why)
    if not reply["hits"]:
        click.echo(reply["hint"] or ("No matches." if reply["network"]["complete"] else "No matches so far."))
    if reply["did_you_mean"]:
        click.echo(f"Did you mean: {plain(reply['did_you_mean'])}")
    if reply["related"]:
        click.echo(f"Related words: {plain(', '.join(reply['related']))}")
    for reason in reply["network"]["reasons"]:
        click.secho(f"Incomplete. {plain(reason)}", fg="yellow")


def _print_hit(place: int, hit: dict[str, Any], why: bool) -> None:
    page = f"page {hit['page']}" if hit["page"].isdigit() else hit["page"]
    day = _EPOCH_DAY + hit["date"] // 86_400
    date = datetime.date.fromordinal(day).isoformat() if hit["date"] and 0 < day <= _LAST_DAY else ""
    places = ", ".join(f"{location['peer']}: {location['name']}" for location in hit["locations"])
    drafts = hit["drafts"] and f"{len(hit['drafts'])} similar"
    details = filter(None, [places, "private" * hit["private"], page, hit["author"], date, drafts])
    click.echo(f"{place:>2}. {click.style(plain(hit['title']), bold=True)}")
    click.secho(f"    {plain(' · '.join(details))}", fg="green")
    text, marked, at = plain(hit["snippet"]), "", 0
    for start, end in hit["highlights"]:
        marked += text[at:start] + click.style(text[start:end], bold=True, fg="yellow")
        at = end
    if text:
        click.echo(f"    {marked}{text[at:]}")
    if why:
        click.secho(f"    {plain('; '.join(reason['text'] for reason in hit['why']))} [{plain(hit['id'])}]", dim=True)
    click.echo()
