import pytest

from evaluation.rates import Rate


@pytest.mark.parametrize(("count", "total"), [(1, 2), (7, 10), (3, 400), (89, 90)])
def test_interval_ends_where_the_count_lies_1_96_standard_errors_away(count, total):
    low, high = Rate(count, total).interval

    distances = [(count / total - p) / (p * (1 - p) / total) ** 0.5 for p in (low, high)]
    assert distances == pytest.approx([1.959964, -1.959964])


def test_none_and_all_still_leave_room_for_doubt():
    assert Rate(0, 10).interval == (0, pytest.approx(3.8415 / 13.8415, abs=1e-4))
    assert Rate(10, 10).interval == (pytest.approx(10 / 13.8415, abs=1e-4), 1)


def test_rate_per_hundred_scales_value_and_interval():
    assert Rate(3, 200, per=100).value == 1.5
    assert Rate(3, 200, per=100).interval == pytest.approx([100 * end for end in Rate(3, 200).interval])


def test_what_is_no_share_has_no_interval():
    assert (Rate(0, 0).value, Rate(0, 0).interval) == (None, None)
    assert (Rate(3, 2, per=100).value, Rate(3, 2, per=100).interval) == (150, None)
