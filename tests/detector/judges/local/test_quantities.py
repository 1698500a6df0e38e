import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.judges.local.quantities import quantities_in

EQUAL = [
    ("14 days", "two weeks"),
    ("a fortnight", "336h"),
    ("90 minutes", "an hour and a half"),
    ("1 hour and 30 minutes", "one and a half hours"),
    ("half an hour", "30-minute"),
    ("three quarters of an hour", "45 min"),
    ("1,500 ms", "1.5 s"),
    ("18 months", "1.5 years"),
    ("30 days", "a month"),
    ("365 days", "twelve months"),
    ("twice a year", "every six months"),
    ("every other week", "fortnightly"),
    ("daily", "once every 24 hours"),
    ("0.75%", "75 bps"),
    ("a fifth of", "twenty per cent"),
    ("one in ten", "10%"),
    ("three nines", "99.9%"),
    ("$25k", "25,000 dollars"),
    ("€1.2m", "EUR 1,200,000"),
    ("half a million euros", "€500K"),
    ("12 cents", "$0.12"),
    ("2 GB", "2048 MB"),
    ("2 TB", "2,000 gigabytes"),
    ("2,5 kg", "2500 g"),
    ("5 pm", "17:00"),
    ("12 a.m.", "midnight"),
    ("six in the evening", "18:00"),
    ("600 calls per minute", "10 calls a second"),
    ("the 21st", "the twenty-first"),
    ("two hundred and fifty", "250"),
    ("two dozen", "24"),
    ("−18 °C", "-18 degrees Celsius"),
]
UNEQUAL = [
    ("14 days", "41 days"),
    ("14 days", "14 weeks"),
    ("5 days", "5 business days"),
    ("4 weeks", "a month"),
    ("360 days", "a year"),
    ("72 hours", "73 hours"),
    ("99.9%", "99.99%"),
    ("5%", "5 basis points"),
    ("$50", "€50"),
    ("1,500", "1.5"),
    ("1 GB", "1024 GB"),
    ("1000 MB", "1024 MB"),
    ("5 am", "5 pm"),
    ("-18 °C", "18 °C"),
    ("-5%", "5%"),
    ("2025-03-04", "2025-04-03"),
]


@pytest.mark.parametrize(("a", "b"), EQUAL)
def test_one_amount_in_two_spellings_is_equal(a, b):
    [one], [other] = quantities_in(a), quantities_in(b)
    assert one.equals(other)


@pytest.mark.parametrize(("a", "b"), UNEQUAL)
def test_different_amounts_are_not_equal(a, b):
    [one], [other] = quantities_in(a), quantities_in(b)
    assert not one.equals(other)


def test_digits_in_a_name_are_no_quantity():
    assert quantities_in("p95 in eu-west-1 on s3, with Python 3.11.2 and a third-party tool") == []


def test_a_range_is_two_positive_numbers():
    assert [quantity.value for quantity in quantities_in("5-10 seats")] == [5, 10]


PIECES = "0 7 1,5 1,000 a an half of and one twenty hundred times per every in day s k % $ pm : - İ ٣ nines"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=14).map("".join))
def test_quantities_are_separate_stretches_of_any_text(text):
    end = 0
    for quantity in quantities_in(text):
        assert quantity.start >= end
        assert text[quantity.start : quantity.end] == quantity.text
        end = quantity.end
