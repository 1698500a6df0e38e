"""Deleting what a person said, with everything that was made from it."""

from uuid import UUID

from django.db.models import QuerySet

from memory.actions import personal
from memory.changes import Decision
from memory.models import Evidence, Item, SourceType


def erase_evidence(decision: Decision, rows: QuerySet[Evidence]) -> int:
    """Pooled copies go too. An item that others stand behind stays, in their words. Returns the quotes erased."""
    spoken = rows.exclude(source_type=SourceType.ADMIN_MANDATE)
    origins = set(spoken.values_list("origin", flat=True))
    for item_id in set(Evidence.objects.filter(origin__in=origins).values_list("item", flat=True)):
        # Handing one item's words on can absorb another, so each is loaded when its turn comes.
        if item := Item.objects.filter(pk=item_id).first():
            _erase_from(decision, decision.touch(item), origins)
    # And it may have taken evidence along that is itself to be erased.
    leftover = Evidence.objects.filter(origin__in=origins)
    if leftover.exists():
        erase_evidence(decision, leftover)
    return len(origins)


def _erase_from(decision: Decision, item: Item, origins: set[UUID]) -> None:
    rows = list(personal.spoken(item))
    leaving = [row for row in rows if row.origin in origins]
    if staying := [row for row in rows if row.origin not in origins]:
        Evidence.objects.filter(pk__in=[row.pk for row in leaving]).delete()
        personal.pass_on(decision, item, leaving=leaving, staying=staying)
    else:
        personal.forget_explanations(item)
        decision.forget(item)
        item.delete()
