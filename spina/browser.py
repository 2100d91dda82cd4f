"""Opens a link for the user."""

import os
import sys
import webbrowser


def open_browser(link: str) -> bool:
    """Never in a text-mode browser, which would take over the terminal."""
    graphical = sys.platform in ("win32", "darwin") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()
    return bool(graphical) and webbrowser.open(link)
