from contextlib import closing

import pytest

from tests.harness.opensearch import Gate, RealCluster


@pytest.fixture
def cluster():
    with closing(RealCluster()) as cluster:
        yield cluster


@pytest.fixture
def gate(cluster):
    """Passes everything on to the cluster, until a test gives it another `answer`."""
    with Gate(cluster.forward) as gate:
        yield gate
