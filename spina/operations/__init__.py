"""Looking after a node: backups, a check-up, and a self-test."""
