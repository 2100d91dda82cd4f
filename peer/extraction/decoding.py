"""Turns bytes into text."""

from contextlib import suppress

_SAMPLE = 2**22
_GOOD_PER_STRAY = 4
_IN_USE = """utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp850 cp852 cp866 koi8-r koi8-u
    mac-roman mac-cyrillic iso8859-2 iso8859-5 iso8859-6 iso8859-7 iso8859-8 iso8859-15
    cp932 euc-jp iso2022_jp iso2022_kr gb18030 big5 cp949"""
"""Given every code page that ever was, chardet takes a short Windows note for Turkish from a Mac."""
_HEAD_START = {"cp1252": 0.015}
"""A few accented letters fit many code pages about equally, and this one is by far the commonest."""


def encoding_of(data: bytes, expected: str | None = None) -> str | None:
    """None if the bytes are not text. `expected` is believed if it fits, unless it is a wrong label on UTF-8."""
    if expected:
        with suppress(ValueError, LookupError):
            # Nearly anything fits a code page of single bytes. A wider one is right, even if the bytes pass for UTF-8.
            if len(data.decode(expected)) < len(data) or not _is_utf8(data):
                return expected
    if _is_utf8(data):
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(
        data,
        max_bytes=_SAMPLE,
        ignore_threshold=True,
        include_encodings=_IN_USE.split(),
        prefer_superset=True,
        compat_names=False,
    )
    return max(guesses, key=lambda guess: guess["confidence"] + _HEAD_START.get(guess["encoding"] or "", 0))["encoding"]


def decode(data: bytes, expected: str | None = None) -> str:
    return data.decode(encoding_of(data, expected) or "utf-8", "replace").removeprefix("\ufeff")


def _is_utf8(data: bytes) -> bool:
    """A guess would cost more than all else done to a note, and would garble a whole file for one stray byte."""
    # UTF-16 and ISO 2022 can pass for UTF-8, but hold these bytes.
    if 0 in data.rstrip(b"\0") or (0x1B in data and b"\x1b$" in data):
        return False
    text = data.decode(errors="replace")
    return _GOOD_PER_STRAY * text.count("\ufffd") <= len(data) - len(text)
