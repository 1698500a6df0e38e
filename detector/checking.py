"""Has pairs of items judged, and flags the duplicates and contradictions for a person to settle."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from detector import candidates, choices
from detector.candidates import Candidate
from detector.judges.base import Claim, Judgement, Pair
from foundation import config
from foundation.errors import ProviderError
from foundation.jobs.runner import Later
from memory import changes, lifecycle, vectors, wording
from memory.entities import registry
from memory.entities.matching import EntityMatcher
from memory.models import Item, Relation, RelationKind, RelationStatus, VectorSpace, Verdict


def check_item(item_id: str) -> dict[str, int]:
    item = Item.objects.shared().filter(pk=item_id).first()
    if item is None:
        return {}
    space = complete_space()
    vectors.embed_items(list(vectors.lacking_vectors(space).filter(pk=item.pk)), space)
    if not item.is_live:
        return {}
    counts = judge_pairs(candidates.for_item(item, space, config.current().candidates))
    with changes.between_decisions():
        Item.objects.filter(pk=item.pk, revision=item.revision).update(is_checked=True)
    return counts


def complete_space() -> VectorSpace:
    space = vectors.current_space()
    if not space.is_complete:
        raise Later("The new embedder is still embedding the earlier items.", seconds=5)
    return space


def judge_pairs(pairs: Sequence[Candidate]) -> dict[str, int]:
    judge = choices.judge()
    verdicts = _stored_verdicts(pairs, judge.name)
    new = [pair for pair in pairs if _key(pair) not in verdicts]
    if new:
        matcher = registry.matcher()
        judgements = judge.judge([_as_pair(pair, matcher) for pair in new])
        if len(judgements) != len(new):
            raise ProviderError(f"The judge answered {len(judgements)} of {len(new)} pairs.")
        verdicts |= {
            _key(pair): _verdict(pair, judgement, judge.name)
            for pair, judgement in zip(new, judgements, strict=True)
        }
    return {"judged": len(new), "flagged": _store(pairs, verdicts)}


def _store(pairs: Sequence[Candidate], verdicts: dict[tuple[Any, ...], Verdict]) -> int:
    with changes.between_decisions():
        # While the judge ran, an item may have been edited, retired or marked personal.
        ids = {item.pk for pair in pairs for item in (pair.item, pair.other)}
        now = Item.objects.shared().defer("words").in_bulk(ids)
        current = [
            pair
            for pair in sorted(pairs, key=_key)
            if all(
                i.pk in now and now[i.pk].text_revision == i.text_revision for i in (pair.item, pair.other)
            )
        ]
        unsaved = [verdicts[_key(pair)] for pair in current if verdicts[_key(pair)].pk is None]
        Verdict.objects.bulk_create(unsaved, ignore_conflicts=True)
        return sum(_flag(now[pair.item.pk], now[pair.other.pk], verdicts[_key(pair)]) for pair in current)


def _flag(one: Item, other: Item, verdict: Verdict) -> bool:
    if verdict.kind not in RelationKind.values or not (one.is_live and other.is_live):
        return False
    if (one.project and other.project and one.project != other.project) or _in_different_periods(one, other):
        return False
    digest = lifecycle.pair_digest(one, other)
    # A pair that a person has resolved returns only if its text changes.
    known = Q(status=RelationStatus.OPEN) | Q(status=RelationStatus.RESOLVED, wording_digest=digest)
    if Relation.objects.between(one, other).filter(known).exists():
        return False
    first, second = sorted((one, other), key=lambda item: (item.first_said_at, item.created_at))
    relation = Relation(
        kind=verdict.kind,
        item_a=first,
        item_b=second,
        wording_digest=digest,
        score=verdict.score,
        explanation=verdict.explanation,
    )
    Relation.objects.bulk_create([relation], ignore_conflicts=True)
    return True


def _in_different_periods(one: Item, other: Item) -> bool:
    return any(a.valid_until and a.valid_until <= b.valid_from for a, b in ((one, other), (other, one)))


def _key(pair: Candidate) -> tuple[Any, ...]:
    low, high = sorted((pair.item, pair.other), key=lambda item: item.pk)
    return low.pk, high.pk, low.text_revision, high.text_revision


def _stored_verdicts(pairs: Sequence[Candidate], judge_name: str) -> dict[tuple[Any, ...], Verdict]:
    keys = [_key(pair) for pair in pairs]
    stored = Verdict.objects.filter(
        low__in={k[0] for k in keys}, high__in={k[1] for k in keys}, judge=judge_name
    )
    return {(v.low_id, v.high_id, v.low_revision, v.high_revision): v for v in stored}


def _verdict(pair: Candidate, judgement: Judgement, judge_name: str) -> Verdict:
    low_id, high_id, low_revision, high_revision = _key(pair)
    return Verdict(
        low_id=low_id,
        high_id=high_id,
        low_revision=low_revision,
        high_revision=high_revision,
        judge=judge_name,
        kind=judgement.kind,
        score=judgement.score,
        explanation=wording.storable(judgement.explanation),
    )


def _as_pair(pair: Candidate, matcher: EntityMatcher) -> Pair:
    a, b = (
        Claim(title=item.title, content=item.content, canonical_content=matcher.canonicalise(item.content))
        for item in (pair.item, pair.other)
    )
    return Pair(a=a, b=b, similarity=pair.similarity)
