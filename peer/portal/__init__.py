"""The patrons' portal: a read-only search of the published collections, for anyone, on a port of its own."""
