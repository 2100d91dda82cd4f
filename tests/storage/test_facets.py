import sqlite3
from contextlib import closing

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from storage.index.facets import Facet

TEXT = st.text("abé/ÿ東", max_size=5)


@given(st.lists(TEXT, min_size=1, max_size=8), st.lists(TEXT, max_size=3))
def test_filters_match_as_strings_do(names, words):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE documents (row, folded_name)")
        database.executemany("INSERT INTO documents VALUES (?, ?)", enumerate(names))
        facet = Facet(database, "name", np.arange(len(names)))
    assert facet.holding_all(words).tolist() == [all(word in name for word in words) for name in names]
    assert facet.among(words).tolist() == [name in words for name in names]
