"""A check-up of this system and of one home, running or not. It changes nothing."""

import asyncio
import os
import platform
import shutil
import sqlite3
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from cryptography import x509

import peer.settings
import ultrapeer.settings
from protocol.dialling import dial
from protocol.errors import SpinaError, Unreachable
from spina.connection import Connection
from spina.operations.backup import LAST_BACKUP
from storage import settings
from storage.credentials import Credentials
from storage.database import read_only
from storage.home import Home

_LITTLE_SPACE, _NO_SPACE = 500e6, 1e6
_OLD_BACKUP_DAYS = 30
_EXTRAS = {"legacy": "xberg", "meaning": "onnxruntime", "map": "plotly"}


Level = Literal["ok", "warning", "failed"]
Verdicts = Iterator[tuple[Level, str]]


class Finding(NamedTuple):
    subject: str
    level: Level
    text: str


def examine(home: Home) -> Iterator[Finding]:
    checks: dict[str, Callable[[Home], Verdicts]] = {"system": _system, "home": _home}
    if os.path.exists(home.path / "key.pem"):  # noqa: PTH110 - unlike Path.exists, it takes a forbidden folder
        checks |= {"disk": _disk, "settings": _settings, "databases": _databases, "certificate": _certificate}
        checks |= {"node": _node, "network": _network, "backup": _backup}
    for subject, check in checks.items():
        try:
            for verdict in check(home):
                yield Finding(subject, *verdict)
        except SpinaError as error:
            yield Finding(subject, "failed", str(error))
        except (OSError, ValueError) as error:
            yield Finding(subject, "failed", f"a file of the home cannot be read ({error}); restore a backup")


def _system(_: Home) -> Verdicts:
    parts = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}, {ssl.OPENSSL_VERSION}"
    yield "ok", f"SPINA {version('spina')} on {platform.system()}, {parts}"
    if not ssl.HAS_TLSv1_3:
        yield "failed", "this Python has no TLS 1.3; install one that is built with OpenSSL 1.1.1 or later"
    present = {f"the extra {extra}": bool(find_spec(module)) for extra, module in _EXTRAS.items()}
    present["tesseract, for scans"] = bool(shutil.which("tesseract"))
    if absent := [name for name, found in present.items() if not found]:
        yield "ok", f"optional, and not installed: {'; '.join(absent)}"


def _home(home: Home) -> Verdicts:
    if not (home.path / "key.pem").exists():
        yield "warning", f"no node has run on {home.path}; start `spina peer`, or give a node's --home"
    elif not os.access(home.path, os.W_OK):
        yield "failed", f"{home.path} cannot be written; run this as its owner"
    elif os.name == "posix" and home.path.stat().st_mode & 0o077:
        yield "failed", f"other accounts can look into {home.path}; close it with `chmod 700`"
    else:
        yield "ok", str(home.path)


def _disk(home: Home) -> Verdicts:
    free = shutil.disk_usage(home.path).free
    if free < _LITTLE_SPACE:
        yield "failed" if free < _NO_SPACE else "warning", f"only {free / 1e6:,.0f} MB is left; free some disk space"
    else:
        yield "ok", f"{free / 1e9:,.1f} GB free"


def _settings(home: Home) -> Verdicts:
    settings.load(home, ultrapeer.settings.FILE, ultrapeer.settings.Settings).addresses()
    folders = settings.load(home, peer.settings.FILE, peer.settings.Settings).folders
    yield "ok", "valid"
    for folder in folders:
        if not os.access(folder.path, os.R_OK):
            yield "warning", f"{folder.path} cannot be read; plug its drive in, or run `spina folders remove` on it"


def _databases(home: Home) -> Verdicts:
    for path in sorted(home.path.glob("*.db")):
        if (verdict := _integrity_of(path)) == "ok":
            yield "ok", f"{path.name} is sound ({path.stat().st_size / 1e6:,.1f} MB)"
        else:
            rebuilt = path.name in ("index.db", "embeddings.db")
            mend = f"stop the peer and delete {path.name}*, which it builds again" if rebuilt else "restore a backup"
            yield "failed", f"{path.name} is damaged ({verdict[:80]}); {mend}"


def _integrity_of(database: Path) -> str:
    try:
        with closing(read_only(database)) as reader:
            return str(reader.execute("PRAGMA quick_check(1)").fetchone()[0])
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return str(error)
        raise SpinaError(f"{database.name} cannot be opened ({error}); check its owner and the disk's space") from None


def _certificate(home: Home) -> Verdicts:
    if not (credentials := Credentials(home)).enrolled:
        yield "ok", "none, since this peer is not in a network"
        return
    certificate, now = x509.load_der_x509_certificate(credentials.certificate), datetime.now(UTC)
    first, last = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if now < first:
        yield "failed", f"it is not valid before {first:%Y-%m-%d}; set this computer's clock"
    elif now > last:
        yield "failed", f"it expired on {last:%Y-%m-%d}; check the clock, or run `spina identity --new` and join again"
    elif now > last - timedelta(days=60):
        yield "warning", f"it expires on {last:%Y-%m-%d}; connect to the network before then, which renews it"
    else:
        yield "ok", f"{credentials.identity.enrolment.role}, valid until {last:%Y-%m-%d}"


def _node(home: Home) -> Verdicts:
    try:
        url = Connection.to(home, any_role=True).url
        with closing(Connection(url, home.secret("api-token"), timeout=10)) as node:
            status = node.get("/api/status")
    except Unreachable:
        yield "warning", "it is not running, or does not answer; start `spina peer` or `spina ultrapeer`"
        return
    yield "ok", f"running as {status['role']}, {'ready' if status['ready'] else 'not ready yet'}"
    yield from (("failed", problem) for problem in status.get("problems", ()))
    if skipped := status.get("skipped_total"):
        yield "warning", f"{skipped:,} files are found only by name; `spina status` says why"


def _network(home: Home) -> Verdicts:
    """Only a TLS handshake, which cannot disturb the running node's own connection."""
    if not (credentials := Credentials(home)).enrolled:
        return
    addresses, mend = credentials.notice.addresses, "if it has moved, run `spina peer --ultrapeer HOST:PORT`"
    if credentials.identity.enrolment.role == "ultrapeer":
        addresses = settings.load(home, ultrapeer.settings.FILE, ultrapeer.settings.Settings).addresses()
        mend = "members are sent there, so check --advertise"

    async def knock() -> None:
        link, _ = await dial(addresses, credentials.context(server=False), credentials.root, lambda _: asyncio.sleep(0))
        link.close()

    began = time.monotonic()
    try:
        asyncio.run(knock())
    except Unreachable as error:
        yield "failed", f"{error}; check that the ultra-peer runs and that no firewall is in the way; {mend}"
    else:
        yield "ok", f"the ultra-peer answers over TLS 1.3 ({(time.monotonic() - began) * 1000:.0f} ms)"


def _backup(home: Home) -> Verdicts:
    made = home.read_json(LAST_BACKUP)
    days = int(time.time() - made) // 86_400 if isinstance(made, int) else None
    text = "none has been made" if days is None else f"the last is {days} days old"
    if (home.path / "root-key.pem").exists() and (days is None or days > _OLD_BACKUP_DAYS):
        yield "warning", f"{text}, and only this home has the network's root key; run `spina backup`"
    else:
        yield "ok", text
