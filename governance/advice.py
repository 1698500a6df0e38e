"""How serious a contradiction is, and which side looks stronger. Advice only: a person decides."""

from dataclasses import dataclass
from typing import Literal

from memory.models import Item, Status

Severity = Literal["high", "medium", "low"]


@dataclass(frozen=True)
class Suggestion:
    resolution: Literal["kept_a", "kept_b"]
    because: str


def severity(a: Item, b: Item) -> Severity:
    """High while readers get both answers, or a mandate is in question; low while they get neither."""
    if Status.MANDATORY in (a.status, b.status) or (a.is_in_force and b.is_in_force):
        return "high"
    return "medium" if a.is_in_force or b.is_in_force else "low"


def suggestion(a: Item, b: Item) -> Suggestion:
    grounds = (
        ("it is mandatory", a.status == Status.MANDATORY, b.status == Status.MANDATORY),
        ("more people said it", a.people_count, b.people_count),
    )
    for because, for_a, for_b in grounds:
        if for_a != for_b:
            return Suggestion("kept_a" if for_a > for_b else "kept_b", because)
    return Suggestion("kept_b", "it is the newer statement")
