"""Choosing documents that differ from one another, and grouping those that do not."""
