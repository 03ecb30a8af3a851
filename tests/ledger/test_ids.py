import re
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from ledger import ids

MICROSECONDS = st.integers(1_700_000_000_000_000, 8_000_000_000_000_000)


def made_at(microsecond, count):
    with patch("time.time_ns", return_value=microsecond * 1000):
        return ids.new_ids("mem", count)


@given(MICROSECONDS, st.integers(1, 2000), st.integers(1, 50))
def test_ids_sort_as_they_were_made_even_within_a_millisecond(start, step, count):
    made = [id for turn in range(10) for id in made_at(start + turn * step, count)]

    assert made == sorted(set(made))
    assert all(re.fullmatch(ids.PATTERN, id) for id in made)


def test_ids_of_the_same_instant_differ():
    assert len({made_at(1_800_000_000_000_000, 1)[0] for _ in range(1000)}) == 1000
