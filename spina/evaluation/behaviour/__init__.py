"""Replays a log of real searches, and measures the order that behaviour gives them."""
