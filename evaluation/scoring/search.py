"""Scores search: whether the right item comes up, and whether it knows when it has none."""

from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.rates import Rate
from evaluation.scoring.scores import Figures, Mistake, Scores, by_tag
from evaluation.sets.rows import Query

TOP = 3


@dataclass(frozen=True)
class Result:
    rows: frozenset[str]
    """The rows that gave this item: several, if they have the same words."""
    content: str


@dataclass(frozen=True)
class Answer:
    query: Query
    results: Sequence[Result]
    relevance: str

    @property
    def rank(self) -> int | None:
        ranked = enumerate(self.results, start=1)
        return next((rank for rank, result in ranked if not result.rows.isdisjoint(self.query.expect)), None)

    @property
    def is_hit(self) -> bool:
        return self.rank is not None and self.rank <= TOP

    @property
    def is_exact(self) -> bool:
        return self.relevance == "exact"


def score(answers: Sequence[Answer]) -> Scores:
    answerable = [answer for answer in answers if answer.query.expect]
    return Scores(
        figures=_figures(answers),
        counts={"queries": len(answers), "answerable": len(answerable)},
        by_tag=by_tag(answers, lambda answer: [answer.query.kind, *answer.query.tags], _figures),
        misses=[_mistake(a, _shortfall(a)) for a in answerable if not (a.is_hit and a.is_exact)],
        false_alarms=[
            _mistake(a, "unanswerable, called exact") for a in answers if a.is_exact and not a.query.expect
        ],
    )


def _figures(answers: Sequence[Answer]) -> Figures:
    return {
        "top_3": Rate.of(a.is_hit for a in answers if a.query.expect),
        "answerable_called_exact": Rate.of(a.is_exact for a in answers if a.query.expect),
        "unanswerable_not_called_exact": Rate.of(not a.is_exact for a in answers if not a.query.expect),
    }


def _shortfall(answer: Answer) -> str:
    place = f"at rank {answer.rank}" if answer.rank else "not on the first page"
    return f"expected item {place}, called {answer.relevance}"


def _mistake(answer: Answer, reason: str) -> Mistake:
    first = {"first result": answer.results[0].content} if answer.results else {}
    return Mistake([answer.query.id], reason, {"query": answer.query.query} | first)
