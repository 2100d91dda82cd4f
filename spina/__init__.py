"""The command line, the Python client, evaluation, and the supervisor that runs a node."""
