"""Typed settings, kept as JSON in a node's home."""

from typing import TypeVar

import msgspec

from protocol.errors import SpinaError
from storage.home import Home

Settings = TypeVar("Settings", bound=msgspec.Struct)


def load(home: Home, name: str, kind: type[Settings]) -> Settings:
    try:
        return msgspec.convert(home.read_json(name) or {}, kind)
    except msgspec.ValidationError as error:
        raise SpinaError(f"{home.path / name} has a bad setting: {error}; mend it or delete it") from None


def save(home: Home, name: str, settings: msgspec.Struct) -> None:
    home.write_json(name, msgspec.to_builtins(settings))
