from functools import partial
from typing import Any

import click

from spina.cli import home_option, join_options


@click.command("peer")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--share", multiple=True, metavar="PATH", help="Index this and offer it to the network.")
@click.option("--mirror", multiple=True, metavar="PATH", help="Share this, with a copy on an always-on peer.")
@join_options
@click.option("--contribute/--no-contribute", default=None, help="Add sums of your reading to the group's (off).")
@click.option("--standby", metavar="HOST:PORT", help="Take over here when the ultra-peer is gone.")
@click.option("--no-standby", is_flag=True, help="Stop being a standby.")
@click.option("--hold-mirrors/--no-hold-mirrors", default=None, help="Keep colleagues' mirrors here (off).")
@click.option(
    "--mirror-quota", "mirror_quota_gb", type=click.FloatRange(0, 1e6), metavar="GB", help="For mirrors (20)."
)
@click.option(
    "--meaning/--no-meaning", "use_meaning", default=None, help="Also rank by meaning; needs the extra (off)."
)
@click.option("--meaning-model", metavar="NAME|FOLDER", help="The sentence-embedding model to do so with.")
@click.option("--languages", metavar="CODES", help="Such as en,de. Once in a network, the network's apply (en).")
@click.option("--name", help="What members see this computer as, from joining on (its host name).")
@click.option("--ultrapeer", default="", metavar="HOST:PORT", help="Where the group's ultra-peer has moved to.")
@click.option("--rescan", "rescan_seconds", type=click.FloatRange(0), metavar="SECONDS", help="0 adapts to size (0).")
@click.option("--port", type=click.IntRange(0, 65535), help="For the web app and API; 0 picks a free one (7478).")
@click.option("--web-host", metavar="ADDRESS", help="For containers. Every check stays on (127.0.0.1).")
@click.option("--portal", "portal_listen", metavar="HOST:PORT", help="Serve published folders here, to anyone (off).")
@click.option("--no-portal", is_flag=True, help="Stop serving the portal.")
@click.option("--publish", multiple=True, metavar="PATH", help="Share this, and put it on the portal.")
@click.option("--portal-title", metavar="TEXT", help="The portal's heading.")
@click.option("--portal-prefix", metavar="PATH", help="Only for a proxy that does not strip its path prefix.")
@click.option("--portal-rate", type=click.IntRange(1), metavar="N", help="Requests a minute for each patron (120).")
@click.option("--portal-proxy", "portal_proxies", multiple=True, metavar="ADDRESS", help="A trusted proxy (loopback).")
@click.option("--browser/--no-browser", default=None, help="Open the app at the start (on).")
@home_option
def command(
    paths: tuple[str, ...],
    share: tuple[str, ...],
    mirror: tuple[str, ...],
    publish: tuple[str, ...],
    no_portal: bool,
    join: str | None,
    join_file: str | None,
    no_standby: bool,
    use_meaning: bool | None,
    meaning_model: str | None,
    languages: str | None,
    ultrapeer: str,
    **flags: Any,
) -> None:
    """Index folders, and search them and the network.

    A bare PATH stays private. A PATH is a folder or a .jsonl file of records. Folders and flags are remembered, so a
    bare `spina peer` resumes.
    """
    from peer.folders import folder_named
    from peer.meaning.models import DEFAULT_MODEL
    from peer.settings import FILE, Settings
    from peer.text.analyser import language_codes
    from spina import supervisor
    from spina.run_peer import run_peer
    from storage.home import Home
    from storage.settings import load

    home = Home()
    with home.claimed():
        settings = load(home, FILE, Settings)
        named = partial(folder_named, settings.folders)
        # The private ones go last, so that private wins where a path is given both ways.
        published = [named(path, shared=True) for path in publish]
        folders = published + [named(path, shared=True) for path in share]
        folders += [named(path, mirror=True) for path in mirror] + [named(path) for path in paths]
        for folder in folders:
            settings.put(folder)
        for folder in settings.folders:
            if folder.shared and any(folder.path == chosen.path for chosen in published):
                folder.publish()
        flags["portal_listen"] = "" if no_portal else flags["portal_listen"]
        flags["portal_proxies"] = flags["portal_proxies"] or None
        flags["standby"] = "" if no_standby else flags["standby"]
        flags["languages"] = language_codes(languages) if languages else None
        flags["last_port"] = 0 if flags["port"] == 0 and settings.last_port == Settings().last_port else None
        if use_meaning is not None or meaning_model:
            flags["meaning"] = "" if use_meaning is False else meaning_model or settings.meaning or DEFAULT_MODEL
        for name, value in flags.items():
            if value is not None:
                setattr(
                    settings.portal if name.startswith("portal_") else settings, name.removeprefix("portal_"), value
                )
        supervisor.run(run_peer(home, settings, partial(supervisor.invitation_from, join, join_file), ultrapeer))
