"""Gets the text out of files."""
