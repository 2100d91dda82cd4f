"""The command line, the Python client, evaluation, and the supervisor that runs a node."""

TYPE_CHECKING = False  # Importing `typing` for this would slow every command.
if TYPE_CHECKING:
    from spina.client import Client, Reading

__all__ = ["Client", "Reading"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'spina' has no attribute {name!r}")
    from spina import client

    return getattr(client, name)
