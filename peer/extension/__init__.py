"""The browser extension: its own files in `browser`, and the pages that it adds to the private index."""

import shutil
from pathlib import Path

from protocol.errors import BadInput
from storage.home import Home

BROWSER_FILES = Path(__file__).parent / "browser"
TOKEN = "extension-token"
"""The secret, in the home, that can add a page and a visit to it, and can read nothing."""
_PAIRING = "pairing.json"


def install(folder: Path, home: Home, url: str) -> None:
    """Writes a copy that knows where the peer is, and holds its token."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    if any(folder.iterdir()) and not (folder / _PAIRING).exists():
        raise BadInput(f"{folder} holds other files; give --out a new folder")
    Home(folder).write_json(_PAIRING, {"url": url, "token": home.secret(TOKEN)})
    for file in BROWSER_FILES.iterdir():
        shutil.copyfile(file, folder / file.name)
