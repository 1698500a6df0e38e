"""An approval rate as a Beta posterior. Needs no database."""

from dataclasses import dataclass
from functools import cached_property

CREDIBILITY = 0.95


@dataclass(frozen=True)
class Posterior:
    """From a flat prior, so that it owes nothing to the base that it is compared with."""

    approved: int = 0
    rejected: int = 0

    @property
    def decisions(self) -> int:
        return self.approved + self.rejected

    @property
    def mean(self) -> float:
        return (self.approved + 1) / (self.decisions + 2)

    @cached_property
    def interval(self) -> tuple[float, float]:
        # Slow to load, and few processes need it.
        from scipy.special import betaincinv  # type: ignore[import-untyped]

        tail = (1 - CREDIBILITY) / 2
        low, high = betaincinv(self.approved + 1, self.rejected + 1, [tail, 1 - tail])
        return float(low), float(high)

    def nearest_to(self, base: float) -> float:
        """The base itself if the interval holds it, else the interval's nearer end, both to two places."""
        low, high = (round(end, 2) for end in self.interval)
        return min(max(base, low), high)
