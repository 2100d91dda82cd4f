"""A search, from the words typed to the hits shown."""
