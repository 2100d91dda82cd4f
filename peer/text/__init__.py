"""Words, terms, queries and snippets."""
