"""One score for each item of the short list, and an honest word on the best one. Plain functions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from foundation.config.schema import Search
from memory.search import words

Relevance = Literal["exact", "loose_match", "none"]

WORDS_WEIGHT = 0.15
# What having all of the question's words is worth as a stand-in for closeness in meaning.
ALL_WORDS = 0.4
# Small beside the match itself, and each larger than all that follow it together: they decide among equals.
FOR_CONTEXT = 0.12
FOR_DEFINITION = 0.08
FOR_MANDATE = 0.04
FOR_EACH_PERSON, MOST_PEOPLE = 0.01, 3
FOR_FRESHNESS = 0.009
_ASKING_FOR_MEANING = {"define", "defined", "definition", "mean", "means", "meaning", "here"}


@dataclass(frozen=True, kw_only=True)
class Candidate:
    id: UUID
    text: str
    """Title and content, with aliases made canonical."""
    similarity: float | None = None
    """None where the item or the question has no vector."""
    defines: str = ""
    """The name of the asked entity whose pinned definition it is."""
    in_context: bool = False
    is_mandatory: bool = False
    people: int = 1
    freshness: float = 1.0


@dataclass(frozen=True)
class Scored:
    id: UUID
    match: float
    score: float


def rank(question: str, candidates: Sequence[Candidate], rules: Search) -> list[Scored]:
    """The candidates that match at all, the best first."""
    asked = words.terms(question)[: words.MAX_TERMS]
    covered = words.coverage(words.likeness(asked, [candidate.text for candidate in candidates]))
    scored = []
    for candidate, share in zip(candidates, covered.tolist(), strict=True):
        match = _match(candidate, share, asked)
        if match >= rules.floor:
            scored.append(Scored(candidate.id, match, match + _preference(candidate)))
    return sorted(scored, key=lambda each: (-each.score, each.id))


def relevance(ranked: Sequence[Scored], rules: Search) -> Relevance:
    if not ranked:
        return "none"
    return "exact" if ranked[0].match >= rules.exact else "loose_match"


def _match(candidate: Candidate, share: float, asked: Sequence[str]) -> float:
    if candidate.defines and set(asked) - _ASKING_FOR_MEANING <= set(words.terms(candidate.defines)):
        # Asked for an entity and nothing else, its definition is the answer, however it is worded.
        return 1 + WORDS_WEIGHT
    if candidate.similarity is None:
        return ALL_WORDS * share**0.5 + WORDS_WEIGHT * share
    # A rare name means little to the embedder, yet an item that has every word asked for is a match.
    return max(candidate.similarity, ALL_WORDS * share**4) + WORDS_WEIGHT * share


def _preference(candidate: Candidate) -> float:
    return (
        FOR_CONTEXT * candidate.in_context
        + FOR_DEFINITION * bool(candidate.defines)
        + FOR_MANDATE * candidate.is_mandatory
        + FOR_EACH_PERSON * (min(candidate.people, MOST_PEOPLE) - 1)
        + FOR_FRESHNESS * candidate.freshness
    )
