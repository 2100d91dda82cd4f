from pathlib import Path

import pytest
from hypothesis import settings

from tests.harness import Lab

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the evaluation data is not beside the checkout, in ../shared/data")
    return folder


@pytest.fixture
def lab(tmp_path):
    with Lab(tmp_path) as lab:
        yield lab


@pytest.fixture(scope="module")
def module_lab(tmp_path_factory):
    """For tests that can share their nodes: starting one costs about a second."""
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
