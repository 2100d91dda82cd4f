import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from geometry import bm25
from geometry.summary import Summary, combine, difference, patched

postings = st.lists(st.tuples(st.integers(1, 65535), st.integers(0, 20_000_000)), min_size=1, max_size=8)
summaries = st.dictionaries(st.integers(0, 12), st.tuples(st.integers(1, 4), st.sampled_from([0.25, 1.0, 8.0]))).map(
    lambda rows: Summary(
        4,
        40,
        np.array(sorted(rows), np.int64),
        np.array([rows[term][0] for term in sorted(rows)], np.uint32),
        np.array([[rows[term][1]] * bm25.KNOTS for term in sorted(rows)], np.float16).reshape(-1, bm25.KNOTS),
    )
)


def rows_of(summary):
    return list(zip(summary.terms.tolist(), summary.frequencies.tolist(), summary.costs.tolist(), strict=True))


@given(postings, st.floats(1, 1e7))
def test_a_bound_holds_at_any_average_length_and_is_tight_for_one_document(held, average):
    counts, lengths = np.array(held).T
    ceiling = bm25.ceilings(bm25.lowest_costs(counts, lengths, np.array([0])), average)[0]
    best = bm25.shares(counts, lengths.astype(np.float32), average).max()
    assert best <= ceiling
    if len(held) == 1 and lengths[0] < 1e6:
        assert ceiling <= best * 1.01


@given(summaries, summaries)
def test_a_delta_turns_one_summary_into_the_other(old, new):
    changes = difference(old, new)
    assert rows_of(patched(old, changes)) == rows_of(new)
    assert not set(map(repr, rows_of(changes))) & set(map(repr, rows_of(old)))


@given(st.lists(summaries, max_size=3))
def test_combining_adds_frequencies_and_keeps_the_lowest_costs(parts):
    rows = [row for part in parts for row in rows_of(part)]
    expected = [
        (term, sum(row[1] for row in rows if row[0] == term), min(row[2] for row in rows if row[0] == term))
        for term in sorted({row[0] for row in rows})
    ]
    assert rows_of(combine(parts)) == expected
