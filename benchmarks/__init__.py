"""Timings, each printed with what it was measured against. `make bench` runs the comparison with the rivals."""

from geometry.tuning import tune_numpy

tune_numpy()
