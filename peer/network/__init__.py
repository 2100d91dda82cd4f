"""The connection to the ultra-peer, and what travels over it."""
