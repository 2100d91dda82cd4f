"""Copies of shared folders on an always-on peer, for while their owners are away."""
