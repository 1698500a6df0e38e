import pytest

from detector.extractors.base import Finding
from detector.verification import verified
from transcripts import Turn

TURNS = [
    Turn(text="No, it’s the  EU ledger.", assistant_before="I used the US ledger."),
    Turn(text="Use the default", quotable=False),
]


def finding(**fields):
    sound = {"turn": 0, "title": "Ledger", "content": "We use the EU ledger.", "user_quote": "EU ledger"}
    return Finding(**sound | {"detection_type": "correction", "domain": "finance"} | fields)


def check(*findings):
    return verified(findings, TURNS, domains=["finance"])


@pytest.mark.parametrize(
    "fields",
    [
        {"user_quote": "the Swiss ledger"},
        {"user_quote": "I used the US ledger."},
        {"user_quote": "Use the default", "turn": 1},
        {"user_quote": "."},
        {"user_quote": ""},
        {"turn": 2},
        {"turn": -1},
        {"content": " "},
    ],
)
def test_unsound_finding_is_dropped_and_the_others_kept(fields):
    assert check(finding(**fields), finding()) == [finding()]


def test_tidied_quote_is_stored_as_it_was_typed():
    [kept] = check(finding(user_quote="It's the EU\0 ledger"))
    assert kept.user_quote == "it’s the  EU ledger"


def test_unknown_domain_is_left_empty():
    assert check(finding(domain="astrology"))[0].domain == ""
