"""Turns bytes into text."""

from contextlib import suppress

_SAMPLE = 2**22


def encoding_of(data: bytes, expected: str | None = None) -> str | None:
    """None if the bytes are not text. Guessing costs more than all else done to a note, so UTF-8 is not guessed at."""
    with suppress(ValueError, LookupError):
        # UTF-16 and ISO 2022 can pass for UTF-8, but hold these bytes.
        if expected or not (b"\0" in data or b"\x1b$" in data):
            data.decode(expected := expected or "utf-8")
            return expected
    import chardet

    return chardet.detect(data, max_bytes=_SAMPLE, prefer_superset=True, compat_names=False)["encoding"]


def decode(data: bytes, expected: str | None = None) -> str:
    return data.decode(encoding_of(data, expected) or "utf-8", "replace").removeprefix("\ufeff")
