"""Searches for the candidate settings that reach enough labelled pairs with the least judging."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from evaluation.rates import Rate
from evaluation.scoring import pairs as pair_scoring
from evaluation.scoring.pairs import Link, Loaded
from evaluation.scoring.scores import Scores
from foundation.config.schema import Candidates

TARGET_RECALL = 0.95
TOP_KS = (*range(1, 31), 40, 50, 75, 100, 150, 200)
FLOORS = tuple(step / 20 for step in range(20))


@dataclass(frozen=True)
class Nearby:
    item: Hashable
    similarity: float
    shares_entity: bool = False


Surroundings = Mapping[Hashable, Sequence[Nearby]]
"""Each item's candidates, nearest first."""


@dataclass(frozen=True)
class Setting:
    rules: Candidates
    scores: Scores

    @property
    def meets_target(self) -> bool:
        return _is_enough(self.scores.figures["candidate_recall"])


def widest(rules: Candidates) -> Candidates:
    return rules.model_copy(update={"top_k": max(TOP_KS), "floor": min(FLOORS)})


def shortlist(pairs: Sequence[Loaded], wide: Surroundings, rules: Candidates) -> list[Candidates]:
    """For each top_k the highest floor that meets the target, those with the fewest candidates first.

    `wide` is what `widest` gives. Narrower settings are worked out from it, to spare a pass for each.
    """
    needed = {item for pair in pairs if pair.needs_flag for item in pair.link}
    costs = {}
    for top_k in TOP_KS:
        for floor in reversed(FLOORS):
            trial = rules.model_copy(update={"top_k": top_k, "floor": floor})
            reached = _links({item: _narrowed(wide[item], trial) for item in needed})
            if _is_enough(pair_scoring.candidate_recall(pairs, reached)):
                costs[trial] = sum(len(_narrowed(nearby, trial)) for nearby in wide.values())
                break
    return sorted(costs, key=costs.__getitem__)


def score(pairs: Sequence[Loaded], surroundings: Surroundings) -> Scores:
    reached = _links(surroundings)
    return Scores(
        figures={"candidate_recall": pair_scoring.candidate_recall(pairs, reached)},
        counts=pair_scoring.candidate_load([len(nearby) for nearby in surroundings.values()]),
        misses=[
            pair_scoring.miss(pair, "would not reach the judge")
            for pair in pairs
            if pair.needs_flag and not pair_scoring.is_reached(pair, reached)
        ],
    )


def _narrowed(wide: Sequence[Nearby], rules: Candidates) -> list[Nearby]:
    near = [nearby for nearby in wide[: rules.top_k] if nearby.similarity >= rules.floor]
    sharing = [nearby for nearby in wide[len(near) :] if nearby.shares_entity]
    return near + sharing[: rules.sharing_entities]


def _links(surroundings: Mapping[Hashable, Iterable[Nearby]]) -> set[Link]:
    return {frozenset((item, nearby.item)) for item, others in surroundings.items() for nearby in others}


def _is_enough(recall: Rate) -> bool:
    return (recall.value or 0) > TARGET_RECALL
