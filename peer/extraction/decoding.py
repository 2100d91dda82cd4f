"""Turns bytes into text."""

from charset_normalizer import from_bytes


def encoding_of(data: bytes) -> str | None:
    """None if the bytes are not text."""
    best = from_bytes(data).best()
    return best and best.encoding


def decode(data: bytes) -> str:
    return data.decode(encoding_of(data) or "utf-8", "replace")
