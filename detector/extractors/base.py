"""What an extractor is asked and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from transcripts.turns import Turn

DetectionType = Literal["correction", "confirmation", "unprompted_definition"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """A fact as an extractor offers it. It carries no confidence: code computes that from evidence."""

    turn: int
    """Position in the sequence of turns that the extractor was given."""
    title: str
    content: str
    detection_type: DetectionType
    user_quote: str
    domain: str
    sureness: float = 1.0
    """The extractor's own estimate that this is a fact. It orders the queue and nothing else."""
    sure: bool = True
    """An unsure finding is offered to its speaker alone, and not queued."""


class Extractor(Protocol):
    name: str

    def prepare(self) -> None:
        """Fetch whatever it needs before its first use."""

    def extract(self, turns: Sequence[Turn], *, domains: Sequence[str]) -> list[Finding]:
        """Find the facts in consecutive turns of one conversation."""
