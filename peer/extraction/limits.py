"""Bounds on what one file may cost. docs/files.md states them."""

MB = 2**20

SECONDS = 120.0
"""For a file, and again for each page, sheet, message or member of it."""

MEMORY = 4096 * MB
"""For one worker process, or half of the computer's memory if that is less."""

DOCUMENT = 512 * MB
"""For whatever is read whole. PDFs, archives and mailboxes are read a part at a time, so they may be larger."""

PLAIN = 100 * MB
"""For a file of plain text, all of which goes into the index."""

TEXT = 256 * MB
"""Characters of text from one file."""

RECORD = 64 * MB
"""For one line of a file of records."""

NESTING = 8
"""Archives and attachments inside each other."""

MEMBERS = 200_000
"""Files in an archive, those of nested archives included."""

EXPANSION = 200
FREE_EXPANSION = 64 * MB
"""A file may unpack to `EXPANSION` times its size, or to `FREE_EXPANSION` if that is more."""
