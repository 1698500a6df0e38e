"""Confidence and freshness, as plain functions of evidence and time."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from foundation.config.schema import Confidence, Decay

MONTH = timedelta(days=365.25 / 12)
Freshness = Literal["fresh", "review_due", "expired", "not_yet_valid"]


@dataclass(frozen=True)
class ConfidenceParts:
    base_kind: str
    base: float
    for_people: float
    for_approval: float

    @property
    def base_label(self) -> str:
        return self.base_kind.rpartition(".")[2].replace("_", " ")

    @property
    def total(self) -> float:
        return round(min(1.0, self.base + self.for_people + self.for_approval), 4)


def confidence(*, kinds: Collection[str], people: int, approved: bool, rules: Confidence) -> ConfidenceParts:
    bases = {str(kind): base for kind, base in rules.base.items()}
    strongest = max(sorted(kinds), key=bases.__getitem__)
    return ConfidenceParts(
        base_kind=strongest,
        base=bases[strongest],
        for_people=rules.modifiers.additional_verifiers_per_user * (people - 1),
        for_approval=rules.modifiers.admin_confirmed_bonus if approved else 0.0,
    )


def confidence_floor(kinds: Collection[str], decay: Decay) -> float:
    return max((floor for kind, floor in decay.floor.items() if kind in kinds), default=0.0)


def half_life(domain: str, decay: Decay) -> timedelta:
    return MONTH * decay.half_life_by_domain.get(domain, decay.half_life_months)


def effective_confidence(
    *, confidence: float, floor: float, age: timedelta, domain: str, decay: Decay
) -> float:
    """Both modes reach one half after one half-life; the linear one reaches nothing after two."""
    half_lives = max(age, timedelta(0)) / half_life(domain, decay)
    left = 0.5**half_lives if decay.mode == "exponential" else max(0.0, 1 - half_lives / 2)
    return round(min(confidence, max(confidence * left, floor)), 4)


def freshness(
    *, valid_from: datetime, valid_until: datetime | None, review_due_at: datetime, now: datetime
) -> Freshness:
    if valid_until is not None and (valid_until <= now or valid_until == valid_from):
        return "expired"
    if now < valid_from:
        return "not_yet_valid"
    return "review_due" if review_due_at <= now else "fresh"
