"""Ranking by behaviour: what one visit says, and what a group's sums say. docs/behaviour.md derives both."""
