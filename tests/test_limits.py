"""`core` and `data` may not import each other, so each states the limits."""

from meanshift_lab import data
from meanshift_lab.core import checks


def test_the_reader_and_the_engine_have_the_same_limits():
    assert (data.MAX_ROWS, data.MAX_CLUSTERED_COLUMNS) == (checks.MOST_ROWS, checks.MOST_COLUMNS)
