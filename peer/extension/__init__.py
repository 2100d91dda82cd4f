"""The browser extension: its own files in `browser`, and the pages that it adds to the private index."""

from pathlib import Path

BROWSER_FILES = Path(__file__).parent / "browser"
TOKEN = "extension-token"
"""The secret, in the home, that can add a page and a visit to it, and can read nothing."""
