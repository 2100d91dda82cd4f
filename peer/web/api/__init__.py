"""One module for each topic of the HTTP API, with its `routes`."""
