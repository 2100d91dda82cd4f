"""The user's own reading: its record, the model fitted to it, P/P, and what is contributed from it."""
