"""The steps that actions share: making an item, rewording it, and having it checked."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Q

from foundation.jobs import queue, runner
from memory import wording
from memory.entities import registry, suggestions
from memory.models import AuditEntry, Evidence, Item, ItemVersion, Relation, RelationStatus, Verdict
from memory.models.evidence import Statement


def new_item(source: Statement, **fields: Any) -> Item:
    """An item in the words of `source`, unless `fields` gives others. The caller adds its evidence."""
    defaults = {
        "title": source.title,
        "content": source.content,
        "domain": source.domain,
        "valid_from": source.said_at,
        "first_said_at": source.said_at,
        "confirmed_at": source.said_at,
    }
    item = Item(**defaults | fields)
    item.content_digest = wording.digest(item.content)
    credit(item, source)
    item.save(force_insert=True)
    _keep_version(item)
    return item


def credit(item: Item, source: Statement) -> None:
    item.source_user_id, item.intake = source.user_id, source.intake
    item.source_type, item.detection_type = source.source_type, source.detection_type
    item.source_ref, item.source_digest = source.source_ref, wording.digest(source.content)


def reword(item: Item, *, title: str, content: str) -> None:
    """Give a touched item new words, and drop what was worked out from the old ones."""
    item.title, item.content, item.content_digest = title, content, wording.digest(content)
    item.text_revision = item.revision = item.revision + 1
    _keep_version(item)
    forget_comparisons(item)
    recheck(item)


def forget_comparisons(item: Item) -> None:
    item.vectors.all().delete()
    Verdict.objects.filter(Q(low=item) | Q(high=item)).delete()
    suggestions.forget_those_from(item)


def recheck(item: Item, *, lane: str | None = None) -> None:
    """Have a new or touched item embedded and compared with its candidates."""
    item.is_checked = False
    if not item.is_personal:
        queue.enqueue("check_item", lane=lane or runner.current_lane(), item_id=str(item.pk))


def close_window(item: Item, at: datetime) -> None:
    """A window only ever gets shorter, down to an empty one."""
    item.valid_until = max(item.valid_from, min(at, item.valid_until or at))


def can_conflict(one: Item, other: Item) -> bool:
    """Items of two different projects, or of two different periods, are about different things."""
    if one.project and other.project and one.project != other.project:
        return False
    return not any(a.valid_until and a.valid_until <= b.valid_from for a, b in ((one, other), (other, one)))


def close_pairs(item: Item, entry: AuditEntry, *, unless_they_can_conflict: bool = False) -> None:
    """Its open pairs have nothing left to decide. Their other items get a fresh look at their candidates."""
    pairs = Relation.objects.involving(item).open()
    if unless_they_can_conflict:
        rivals = ((p.pk, p.item_b if p.item_a_id == item.pk else p.item_a) for p in pairs.all())
        pairs = pairs.exclude(pk__in=[pk for pk, rival in rivals if can_conflict(item, rival)])
    survivors = {pk for pair in pairs.values_list("item_a", "item_b") for pk in pair} - {item.pk}
    pairs.update(status=RelationStatus.CLOSED, settled_by=entry)
    Item.objects.filter(pk__in=survivors).update(is_checked=False)
    queue.enqueue_many("check_item", ({"item_id": str(pk)} for pk in survivors))


def pair_digest(one: Item, other: Item) -> str:
    return wording.digest(" ".join(sorted([one.content_digest, other.content_digest])))


def copy_evidence(rows: Iterable[Evidence], to: Item, **fields: Any) -> None:
    """Rows that `to` already has are left out."""
    copies = [Evidence(**row.statement_fields(), item=to, origin=row.origin, **fields) for row in rows]
    Evidence.objects.bulk_create(copies, ignore_conflicts=True)


def _keep_version(item: Item) -> None:
    ItemVersion.objects.create(item=item, revision=item.text_revision, title=item.title, content=item.content)
    registry.resolve_entities([item])
