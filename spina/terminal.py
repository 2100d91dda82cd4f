"""Keeps other people's text from steering the terminal."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The same text on one line. Each control character becomes one space, so offsets still hold."""
    return _CONTROLS.sub(" ", text)
