import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geometry.content import TermSpace, telling_terms
from geometry.subspaces import unit
from geometry.vectors import ENTRY, unpack

documents = st.lists(st.dictionaries(st.integers(0, 25), st.integers(1, 255), max_size=10), min_size=1, max_size=12)


@given(documents)
def test_merging_the_unshared_terms_keeps_every_cosine(documents):
    vectors = [np.array(list(counts.items()), ENTRY).tobytes() for counts in documents]
    counts, terms = unpack(vectors)
    whole = unit(np.log1p(counts) * np.log((len(vectors) + 1) / ((counts > 0).sum(axis=0) + 0.5)) * (1 + terms))
    states = TermSpace.of(vectors, lambda terms: 1.0 + terms).states
    assert states @ states.T == pytest.approx(whole @ whole.T, abs=1e-5)


@given(st.lists(st.binary(max_size=60) | st.just(bytes([1] * 9) * 500), max_size=6))
def test_any_bytes_give_states_no_longer_than_one(vectors):
    assert (np.linalg.norm(TermSpace.of(vectors).states, axis=1) <= 1 + 1e-5).all()


def test_terms_must_lead_somewhere_and_each_somewhere_new():
    read = np.array([[0.9, 0.5, 0.49, 0.45, 0.8]])
    unseen = np.array([[0, 0.5, 0.5, 0, 0.5], [0, 0, 0, 0.5, 0.5]])
    allowed = np.array([True, True, True, True, False])
    assert telling_terms(read, np.ones(1), unseen, np.ones(2), allowed, 9).tolist() == [1, 3, 2]
