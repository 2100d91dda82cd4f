from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from peer.extraction.dates import date_of


@pytest.mark.parametrize(
    ("day", "forms"),
    [
        ((2024, 1, 31), ["2024-01-31", "2024/1/31", "20240131", "31.01.2024", "31/01/2024", "1/31/2024"]),
        ((2024, 1, 31), ["31 Jan 2024", "January 31st, 2024", "31-JAN-2024", "D:20240131120000+01'00'"]),
        ((2024, 1, 31), ["Wed, 31 Jan 2024 01:00:00 +0100", "2024-01-31T00:00:00Z"]),
        ((2024, 3, 1), ["2024-03", "March 2024", "03/2024", "1.3.2024"]),
        ((1887, 1, 1), ["1887", "[1887]", "c. 1887", "1887-1890"]),
    ],
)
def test_forms_of_one_date(day, forms):
    assert {form: date_of(form) for form in forms} == dict.fromkeys(forms, datetime(*day, tzinfo=UTC).timestamp())


@pytest.mark.parametrize("text", ["01/02/2024", "n.d.", "", None, "2024-13-45", "0000", "45322"])
def test_what_is_unclear_is_not_guessed(text):
    assert date_of(text) is None


@given(st.lists(st.sampled_from([*"0129-/.:+TZ ,", "Jan", "2024", "9999", "99999999999", "٣"])).map("".join))
def test_no_text_raises(text):
    assert isinstance(date_of(text), int | None)
