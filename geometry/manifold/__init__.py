"""Clickstreams as paths on a surface, after Sonntag and Zapatrin's "Macrodynamics of users' behavior"."""
