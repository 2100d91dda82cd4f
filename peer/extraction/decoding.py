"""Turns bytes into text."""

from contextlib import suppress

_SAMPLE = 2**22
_GOOD_PER_STRAY = 4


def encoding_of(data: bytes, expected: str | None = None) -> str | None:
    """None if the bytes are not text. `expected` is believed if it fits."""
    if expected:
        with suppress(ValueError, LookupError):
            data.decode(expected)
            return expected
    if _is_utf8(data):
        return "utf-8"
    import chardet

    return chardet.detect(data, max_bytes=_SAMPLE, prefer_superset=True, compat_names=False)["encoding"]


def decode(data: bytes, expected: str | None = None) -> str:
    return data.decode(encoding_of(data, expected) or "utf-8", "replace").removeprefix("\ufeff")


def _is_utf8(data: bytes) -> bool:
    """A guess would cost more than all else done to a note, and would garble a whole file for one stray byte."""
    # UTF-16 and ISO 2022 can pass for UTF-8, but hold these bytes.
    if 0 in data or (0x1B in data and b"\x1b$" in data):
        return False
    text = data.decode(errors="replace")
    return _GOOD_PER_STRAY * text.count("\ufffd") <= len(data) - len(text)
