import pytest

from detector.extractors.local.claims import affirmed_claim, as_statements


@pytest.mark.parametrize(
    "assistant",
    [
        "The list is ready. Just to confirm: the bakery opens at five, right?",
        "Am I right that the bakery opens at five? If so, I'll move the delivery.",
        "It looks like the bakery opens at five. Is that correct?",
        "So the bakery opens at five?",
        "the bakery seems to open at five. I've moved the delivery.",
    ],
)
def test_the_claim_is_found_without_the_asking(assistant):
    assert affirmed_claim(assistant, "") == "the bakery opens at five"


def test_an_offer_is_no_claim():
    assert affirmed_claim("I've sorted the list. Shall I send the delivery note?", "") == ""


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Is the night shift paid double?", "the night shift is paid double"),
        ("Does the rye loaf carry a surcharge?", "the rye loaf carries a surcharge"),
        ("Do you bake your own rolls?", "we bake our own rolls"),
        ("Should I count rolls by the dozen?", "count rolls by the dozen"),
    ],
)
def test_the_right_statement_is_among_those_offered_for_a_question(question, statement):
    assert statement in as_statements(question)
