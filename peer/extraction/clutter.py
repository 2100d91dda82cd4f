"""The names that are left out by default, in folders and in archives: hidden and temporary files, keys and vaults."""

import re

_NAMES = (
    *(".*", "node_modules", "__pycache__", "__MACOSX", "$RECYCLE.BIN", "lost+found", "Thumbs.db", "desktop.ini"),
    *("~$*", "*~", "#*#", "*.tmp", "*.swp", "*.part", "*.crdownload"),
    *("*.env", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "*.pem", "*.key", "*.ppk", "*.p12", "*.pfx", "*.kdbx"),
)
CLUTTER = re.compile("|".join(re.escape(name).replace(r"\*", ".*") for name in _NAMES), re.IGNORECASE | re.DOTALL)
