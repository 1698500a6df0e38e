from datetime import UTC, datetime, timedelta

import pytest

from foundation import config
from memory import scoring

CORRECTION, CONFIRMATION = "user_verification.correction", "user_verification.confirmation"


@pytest.mark.parametrize(
    ("kinds", "people", "approved", "expected"),
    [
        ([CORRECTION], 1, False, 0.90),
        ([CORRECTION], 2, False, 0.95),
        ([CORRECTION], 1, True, 1.0),
        ([CONFIRMATION], 3, True, 0.90),
        ([CONFIRMATION, "manual"], 2, False, 0.75),
        (["session_transcript"], 1, False, 0.50),
    ],
)
def test_confidence(kinds, people, approved, expected):
    rules = config.current().confidence
    assert scoring.confidence(kinds=kinds, people=people, approved=approved, rules=rules).total == expected


@pytest.mark.parametrize(
    ("mode", "domain", "months", "floor", "expected"),
    [
        ("exponential", "data", 0, 0, 0.8),
        ("exponential", "data", 12, 0, 0.4),
        ("exponential", "finance", 12, 0, 0.2),
        ("exponential", "engineering", 24, 0, 0.4),
        ("exponential", "data", 120, 0.1, 0.1),
        ("exponential", "data", 120, 0.95, 0.8),
        ("exponential", "data", -3, 0, 0.8),
        ("linear", "data", 6, 0, 0.6),
        ("linear", "data", 12, 0, 0.4),
        ("linear", "data", 36, 0, 0.0),
    ],
)
def test_effective_confidence(mode, domain, months, floor, expected):
    decay = config.current().confidence.decay.model_copy(update={"mode": mode})
    age = scoring.MONTH * months
    assert (
        scoring.effective_confidence(confidence=0.8, floor=floor, age=age, domain=domain, decay=decay)
        == expected
    )


@pytest.mark.parametrize(
    ("start", "end", "due", "expected"),
    [
        (0, None, 1, "fresh"),
        (-5, None, 0, "review_due"),
        (-5, 0, 1, "expired"),
        (1, None, 9, "not_yet_valid"),
        (3, 3, 9, "expired"),
    ],
)
def test_freshness_windows_are_half_open(start, end, due, expected):
    now = datetime(2030, 1, 1, tzinfo=UTC)
    start, end, due = (days if days is None else now + timedelta(days) for days in (start, end, due))
    assert scoring.freshness(valid_from=start, valid_until=end, review_due_at=due, now=now) == expected
