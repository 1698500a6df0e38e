"""Reading the audit log."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from foundation.accounts.models import User
from governance import entity_log, people_log
from governance.actions import undo
from memory.changes import snapshot
from memory.models import AuditChange, AuditEntry, Item


@dataclass(frozen=True)
class ChangedItem:
    id: UUID
    title: str
    before: dict[str, Any] | None
    after: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Line:
    id: UUID
    action: str
    label: str
    actor: str
    created_at: datetime
    reason: str
    details: dict[str, Any]
    summary: str
    items: list[ChangedItem]
    hidden_items: int
    """How many of its items have become personal or been erased. Nothing more is said of them."""
    undone_by: UUID | None
    can_undo: bool

    @property
    def item_ids(self) -> list[UUID]:
        return [item.id for item in self.items]


def entries(
    viewer: User,
    *,
    action: str = "",
    actor: str = "",
    item: UUID | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    found = undo.entries_for(viewer).select_related("actor").order_by("-created_at", "id")
    if action:
        found = found.filter(action=action)
    if actor:
        found = found.filter(actor__email=actor.lower())
    if item:
        visible = Item.objects.visible_to(viewer).filter(pk=item)
        found = found.filter(Exists(AuditChange.objects.filter(entry=OuterRef("pk"), item__in=visible)))
    if since:
        found = found.filter(created_at__date__gte=since)
    if until:
        found = found.filter(created_at__date__lte=until)
    return found


def lines(viewer: User, page: Sequence[AuditEntry]) -> list[Line]:
    """`page` comes from `entries`."""
    shown, hidden = defaultdict(list), defaultdict[UUID, int](int)
    changed = AuditChange.objects.filter(entry__in=page).order_by("pk")
    visible = Exists(Item.objects.visible_to(viewer).filter(pk=OuterRef("item")))
    for entry_id, item_id, title, before, after, is_visible in changed.annotate(visible=visible).values_list(
        "entry", "item", "item__title", "before", "after", "visible"
    ):
        if is_visible:
            shown[entry_id].append(ChangedItem(item_id, title, before, after))
        else:
            hidden[entry_id] += 1
    pins = {entry.pk: UUID(entry.details["pinned_id"]) for entry in page if "pinned_id" in entry.details}
    pinned = Item.objects.visible_to(viewer).in_bulk(pins.values())
    for entry_id, item_id in pins.items():
        if item := pinned.get(item_id):
            shown[entry_id].append(ChangedItem(item_id, item.title, snapshot(item), snapshot(item)))
        else:
            hidden[entry_id] += 1
    phrases = people_log.phrases(page)
    return [
        Line(
            id=entry.pk,
            action=entry.action,
            label=phrases.get(entry.pk) or entry.get_action_display(),
            actor=entry.actor_name,
            created_at=entry.created_at,
            reason=entry.reason,
            details={} if hidden[entry.pk] else entry.details,
            summary=entity_log.summary(entry),
            items=shown[entry.pk],
            hidden_items=hidden[entry.pk],
            undone_by=entry.undone_by_id,
            can_undo=entry.action in undo.UNDOABLE and not entry.undone_by_id and not hidden[entry.pk],
        )
        for entry in page
    ]
