"""The server daemon."""
