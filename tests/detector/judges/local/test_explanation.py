import pytest

from detector.judges.local.checks import compare
from detector.judges.local.explanation import why_contradiction, why_duplicate


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        (
            "Wait 2 weeks for 5 crates.",
            "For 5 crates, allow 10 days.",
            "“2 weeks” where the other says “10 days”",
        ),
        ("Rent includes heating costs.", "Rent excludes heating costs.", "“includes” where the other says"),
        ("Sanding comes before priming.", "Priming comes before sanding.", "“Sanding” and “priming” have"),
        ("Dock keys are kept by Ines.", "Ask Tomas, who has the dock keys.", "“Ines” and the other “Tomas”"),
        ("Night runs carry mail.", "Night runs never carry mail.", "deny (“never”)"),
        (
            "Crate labels get printed onsite.",
            "A supplier ships us crate labels.",
            "Both speak of “Crate labels”",
        ),
    ],
)
def test_a_contradiction_points_at_what_differs(a, b, expected):
    assert expected in why_contradiction(a, b, compare(a, b))


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Wait 2 weeks.", "Allow 14 days.", "“2 weeks” equals “14 days”"),
        ("Vans are washed on site.", "Vans are cleaned on site.", "only in “washed” and “cleaned”"),
        ("Ines keeps the dock keys.", "The dock keys are with Ines.", "the same about “dock keys”"),
    ],
)
def test_a_duplicate_points_at_what_is_alike(a, b, expected):
    assert expected in why_duplicate(a, b)
