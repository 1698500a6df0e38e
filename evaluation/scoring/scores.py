"""What every scorer answers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from evaluation.rates import Rate

T = TypeVar("T")
Figures = dict[str, Rate]


@dataclass(frozen=True)
class Mistake:
    rows: list[str]
    reason: str
    texts: dict[str, str]


@dataclass(frozen=True, kw_only=True)
class Scores:
    figures: Figures
    counts: dict[str, float]
    by_tag: dict[str, Figures] = field(default_factory=dict)
    misses: list[Mistake] = field(default_factory=list)
    false_alarms: list[Mistake] = field(default_factory=list)


def by_tag(
    results: Iterable[T], tags_of: Callable[[T], Iterable[str]], figures_of: Callable[[Sequence[T]], Figures]
) -> dict[str, Figures]:
    groups = defaultdict(list)
    for result in results:
        for tag in filter(None, set(tags_of(result))):
            groups[tag].append(result)
    return {tag: figures_of(groups[tag]) for tag in sorted(groups)}
