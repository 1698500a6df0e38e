"""Scores extraction in two ways: item by item, and turn by turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evaluation.rates import Rate
from evaluation.scoring import matching
from evaluation.scoring.matching import Extracted
from evaluation.scoring.scores import Figures, Mistake, Scores, by_tag
from evaluation.sets.rows import Conversation, Fact


@dataclass(frozen=True)
class Harvest:
    """What one conversation gave: items in the queue, and offers that only its speaker sees."""

    row: Conversation
    items: list[Extracted]
    offers: list[Extracted] = field(default_factory=list)

    @cached_property
    def matches(self) -> dict[int, int]:
        return matching.match(self.items, self.row)

    @property
    def fact_turns(self) -> set[int]:
        return {fact.turn for fact in self.row.facts}

    @property
    def junk(self) -> list[Extracted]:
        excused = self.fact_turns | set(self.row.unclear)
        return [item for item in self.items if excused.isdisjoint(item.types)]


def score(harvests: Sequence[Harvest]) -> Scores:
    """A set that has `unclear` is labelled by turn, so its tags and mistakes are given by turn."""
    by_turn = any("unclear" in harvest.row.model_fields_set for harvest in harvests)
    leading, other = (_turn_figures, _item_figures) if by_turn else (_item_figures, _turn_figures)
    misses, false_alarms = (_silent_turns, _junk) if by_turn else (_unmatched_facts, _unmatched_items)
    return Scores(
        figures=leading(harvests) | other(harvests),
        counts={
            "conversations": len(harvests),
            "human_turns": sum(len(h.row.human_turns) for h in harvests),
            "facts": sum(len(h.row.facts) for h in harvests),
            "items": sum(len(h.items) for h in harvests),
            "unsure_offers": sum(len(h.offers) for h in harvests),
            "unsure_offers_in_fact_turns": sum(
                not h.fact_turns.isdisjoint(offer.types) for h in harvests for offer in h.offers
            ),
        },
        by_tag=by_tag(harvests, lambda harvest: harvest.row.tags, leading),
        misses=[mistake for harvest in harvests for mistake in misses(harvest)],
        false_alarms=[mistake for harvest in harvests for mistake in false_alarms(harvest)],
    )


def _item_figures(harvests: Sequence[Harvest]) -> Figures:
    matched = [(h.row.facts[fact], h.items[item]) for h in harvests for fact, item in h.matches.items()]
    return {
        "precision": Rate(len(matched), sum(len(h.items) for h in harvests)),
        "recall": Rate(len(matched), sum(len(h.row.facts) for h in harvests)),
        "type_accuracy": Rate.of(item.types[fact.turn] == fact.type for fact, item in matched if fact.type),
    }


def _turn_figures(harvests: Sequence[Harvest]) -> Figures:
    turns = sum(len(h.row.human_turns) for h in harvests)
    return {
        "junk_per_100_turns": Rate(sum(len(h.junk) for h in harvests), turns, per=100),
        "found": Rate.of(bool(_quoting(turn, h.items)) for h in harvests for turn in h.fact_turns),
    }


def _unmatched_facts(harvest: Harvest) -> Iterator[Mistake]:
    for position, fact in enumerate(harvest.row.facts):
        if position not in harvest.matches:
            yield _miss(harvest, fact)


def _silent_turns(harvest: Harvest) -> Iterator[Mistake]:
    for turn, fact in {fact.turn: fact for fact in harvest.row.facts}.items():
        if not _quoting(turn, harvest.items):
            yield _miss(harvest, fact)


def _miss(harvest: Harvest, fact: Fact) -> Mistake:
    row, texts = harvest.row, {"fact": fact.statement or fact.quote or harvest.row.turns[fact.turn].content}
    if items := _quoting(fact.turn, harvest.items):
        objection = matching.objection(items[0], fact, row) or "is matched to another fact"
        outcome, texts["item"] = f"an item that {objection}", items[0].content
    elif offers := _quoting(fact.turn, harvest.offers):
        outcome, texts["offer"] = "only an unsure offer", offers[0].content
    else:
        outcome = "nothing"
    return Mistake([row.id], f"turn {fact.turn} gave {outcome}", texts)


def _unmatched_items(harvest: Harvest) -> Iterator[Mistake]:
    for position, item in enumerate(harvest.items):
        if position not in harvest.matches.values():
            yield _false_alarm(harvest.row, item)


def _junk(harvest: Harvest) -> Iterator[Mistake]:
    return (_false_alarm(harvest.row, item) for item in harvest.junk)


def _false_alarm(row: Conversation, item: Extracted) -> Mistake:
    objections = [matching.objection(item, fact, row) for fact in row.facts if fact.turn in item.types]
    if not objections:
        reason = "holds no fact"
    elif all(objections):
        reason = f"gave an item that {objections[0]}"
    else:
        reason = "gave a second item for one fact"
    return Mistake([row.id], f"turn {min(item.types)} {reason}", {"title": item.title, "item": item.content})


def _quoting(turn: int, items: Sequence[Extracted]) -> list[Extracted]:
    return [item for item in items if turn in item.types]
