from typing import Any

import click

from spina.cli import home_option, json_option
from spina.terminal import plain


@click.command("status")
@json_option
@click.option("--skipped", is_flag=True, help="List every skipped file, not only the first hundred.")
@home_option
def command(as_json: bool, skipped: bool) -> None:
    """Say how the running node is doing, and which files were skipped and why."""
    from spina.connection import Connection
    from spina.results import print_json

    node = Connection.to(any_role=True)
    status = node.get("/api/status")
    if skipped and "skipped" in status:
        pages = (node.get("/api/skipped", offset=at, limit=5000) for at in range(0, status["skipped_total"], 5000))
        status["skipped"] = [skip for page in pages for skip in page["skipped"]]
    if as_json:
        return print_json(status)
    lines = [f"{status['name']}: {status['role']}, {'ready' if status['ready'] else 'not ready'}"]
    lines += _server_lines(status) if "peers" in status else []
    lines += _peer_lines(status) if "folders" in status else []
    lines += [f"Problem: {problem}" for problem in status["problems"]]
    return click.echo("\n".join(map(plain, lines)))


def _server_lines(status: dict[str, Any]) -> list[str]:
    lists = {"Address": "addresses", "Offline": "offline", "Neighbours": "neighbours", "Succession": "succession"}
    return [
        f"{status['peers']} peers connected, of {status['members']} members",
        f"Documents in the network: {status['network_documents']:,}",
        *(f"{label}: {', '.join(status[key])}" for label, key in lists.items() if status[key]),
        f"The group's evidence changed {status['share_changed']:.0%} of searches since the start",
    ]


def _peer_lines(status: dict[str, Any]) -> list[str]:
    from spina.commands.folders import folder_lines

    network = "connected" if status["connected"] else "not connected" if status["enrolled"] else "not in one"
    lines = [
        f"App: {status['url']} (`spina open` lets a browser in)",
        f"Documents: {status['documents']:,}, of which {status['shared_documents']:,} shared",
        f"Network: {network}; contributing is {'on' if status['contributing'] else 'off'}",
    ]
    if indexing := status["indexing"]:
        lines.append(f"Indexing: {indexing['files_done']:,} of {indexing['files_total']:,} files")
    if meaning := status["meaning"]:
        done = f"{meaning['embedded']:,} of {meaning['documents']:,} documents"
        lines.append(f"Meaning: {meaning['state']}, {done} {meaning.get('problem', '')}")
    if cluster := status.get("opensearch"):
        lines.append(f"OpenSearch: {cluster['documents']:,} documents there, {cluster['waiting']:,} still to go")
    if status["mirror_holder"]:
        lines.append(f"Mirrored on: {status['mirror_holder']}")
    if status["mirrors_held"]:
        lines.append(f"Holds mirrors for: {', '.join(status['mirrors_held'])}")
    lines += [line for folder in status["folders"] for line in folder_lines(folder)]
    if status["skipped_total"]:
        lines.append(f"Not read in full, but found by name: {status['skipped_total']:,} files")
    for skip in status["skipped"]:
        where = f"{skip['path']} ({skip['key']})" if skip["key"] else skip["path"]
        lines.append(f"  {where}: {skip['reason']}{skip['detail'] and ', ' + skip['detail']}. {skip['advice']}")
    return lines
