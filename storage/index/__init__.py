"""The inverted index: immutable segments in SQLite, scored with numpy."""
