"""Measures the stages that serve searches, on public test data."""
