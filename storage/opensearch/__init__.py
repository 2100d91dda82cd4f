"""Keeps the shared shelf's inverted index in an OpenSearch cluster.

A document reaches SQLite first, in a segment, like any other. The `shipper` then sends it to the cluster and drops the
segment, keeping the document's word `streams` and a `tally` of their terms. So statistics and unsharing never wait for
the cluster, and whatever it loses can be sent again. The cluster finds a query's likely hits, and `shelf` scores them.
"""
