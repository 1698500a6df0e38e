"""Decisions as the rows that `corpmem eval extraction` and `corpmem eval pairs` read.

Restricted items stay out like personal ones, because an evaluation may send its set to a hosted model.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from uuid import UUID

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from foundation.accounts.models import User
from memory import reading, wording
from memory.models import (
    AuditChange,
    Evidence,
    Item,
    ItemQuerySet,
    ItemVersion,
    Relation,
    RelationStatus,
    Sensitivity,
    SourceType,
    Status,
)

ITEMS_PER_QUERY = 500
FROM_CONVERSATIONS = [SourceType.USER_VERIFICATION, SourceType.SESSION_TRANSCRIPT]
FALSE_ALARMS = ("different", "both_valid")

Row = dict[str, Any]


def conversations(viewer: User) -> Iterator[Row]:
    """A row for each turn whose items have all been approved or rejected."""
    evidence = _open_evidence(viewer)
    turns = defaultdict(list)
    for said in evidence.filter(added_by=None).order_by("said_at", "created_at"):
        turns[said.user_id, said.source_ref, said.turn_key].append(said)
    # Pooling copies evidence, so a wording that gave way to an approved duplicate counts as approved too.
    approved = set(evidence.exclude(item__approved_at=None).values_list("origin", flat=True))
    decided = approved | set(evidence.filter(item__status=Status.REJECTED).values_list("origin", flat=True))
    sampled = set(evidence.filter(added_by=None, item__is_sampled=True).values_list("origin", flat=True))
    shown = _quotes(viewer, Item.objects.filter(pk__in=evidence.values("item")))
    for statements in turns.values():
        if all(
            said.origin in decided and said.pk in shown and shown[said.pk].turn_text for said in statements
        ):
            facts = [said for said in statements if said.origin in approved]
            tags = {said.kind for said in statements} | {"sample" for s in statements if s.origin in sampled}
            yield _conversation([shown[said.pk] for said in statements], facts) | {"tags": sorted(tags)}


def pairs(viewer: User) -> Iterator[Row]:
    """A row for each settled pair, in the words that the reviewer saw, the latest decision first."""
    items = _exportable(viewer)
    settled = Relation.objects.filter(status=RelationStatus.RESOLVED, item_a__in=items, item_b__in=items)
    wordings = _wordings_decided_on(settled)
    used: set[str] = set()
    for pair in settled.order_by("-settled_by__created_at", "-score", "pk"):
        a, b = (wordings.get((pair.settled_by_id, pk)) for pk in (pair.item_a_id, pair.item_b_id))
        if a is None or b is None:
            continue  # a contributor has taken those words back
        # The evaluation counts a flag across two rows as wrong, so no wording may stand in two.
        digests = {wording.digest(side["content"]) for side in (a, b)}
        if used.isdisjoint(digests):
            used |= digests
            label = "related" if pair.resolution in FALSE_ALARMS else pair.kind
            yield {"id": str(pair.pk), "label": label, "a": a, "b": b, "tags": [f"flagged_as_{pair.kind}"]}


def _exportable(viewer: User) -> ItemQuerySet:
    return Item.objects.reviewable_by(viewer).exclude(sensitivity=Sensitivity.RESTRICTED)


def _open_evidence(viewer: User) -> QuerySet[Evidence]:
    """An exchange may repeat any item of its conversation, so one closed item closes it, the viewer's own too."""
    closed = Evidence.objects.filter(
        Q(item__personal_owner__isnull=False) | Q(item__sensitivity=Sensitivity.RESTRICTED),
        user=OuterRef("user"),
        source_ref=OuterRef("source_ref"),
    )
    spoken = Evidence.objects.filter(item__in=_exportable(viewer), source_type__in=FROM_CONVERSATIONS)
    return spoken.filter(~Exists(closed)).defer("turn_text", "assistant_before")


def _quotes(viewer: User, items: ItemQuerySet) -> dict[UUID, reading.Quote]:
    shown: dict[UUID, reading.Quote] = {}
    remaining = items.defer("words").iterator()
    while some := list(islice(remaining, ITEMS_PER_QUERY)):
        shown |= {quote.id: quote for quotes in reading.quotes(viewer, some).values() for quote in quotes}
    return shown


def _conversation(quotes: Sequence[reading.Quote], facts: Sequence[Evidence]) -> Row:
    # Of a long turn, each quote keeps only the part around it.
    text = max((quote.turn_text for quote in quotes), key=len)
    for quote in quotes:
        if quote.user_quote not in text:
            text += f"\n\n{quote.turn_text}"
    turns = [{"role": "user", "content": text}]
    if quotes[0].assistant_before:
        turns.insert(0, {"role": "assistant", "content": quotes[0].assistant_before})
    return {
        "id": str(quotes[0].id),
        "turns": turns,
        "facts": [
            {
                "turn": len(turns) - 1,
                "type": said.detection_type or None,
                "quote": said.user_quote if said.user_quote in text else "",
                "statement": said.content,
            }
            for said in facts
        ],
        # Has the set scored by turn: a decision says that a turn holds a fact, not which words it needs.
        "unclear": [],
    }


def _wordings_decided_on(settled: QuerySet[Relation]) -> dict[tuple[UUID | None, UUID], dict[str, str]]:
    """By decision and item."""
    changes = AuditChange.objects.filter(entry__in=settled.values("settled_by"))
    versions = ItemVersion.objects.filter(item__in=changes.values("item")).annotate(domain=F("item__domain"))
    words = {
        (version.item_id, version.revision): {
            "title": version.title,
            "content": version.content,
            "domain": version.domain,
        }
        for version in versions
    }
    return {
        (entry_id, item_id): words[item_id, before["text_revision"]]
        for entry_id, item_id, before in changes.values_list("entry", "item", "before")
        if before and (item_id, before["text_revision"]) in words
    }
