"""What every decision checks before it changes anything."""

from collections.abc import Iterable, Mapping, Sequence
from uuid import UUID

from foundation.accounts.models import User
from foundation.accounts.people import require_reviewer
from foundation.errors import Conflict, Forbidden
from memory import lookup
from memory.models import AuditEntry, Item

Revisions = Mapping[str, int]


def items_to_decide(actor: User, item_ids: Sequence[str | UUID], revisions: Revisions | None) -> list[Item]:
    require_reviewer(actor)
    items = lookup.by_ids(Item.objects.visible_to(actor), item_ids)
    if not all(item.is_reviewable_by(actor) for item in items):
        raise Forbidden("That item lies outside the domains that you review.")
    require_revisions(items, revisions)
    return items


def require_revisions(items: Iterable[Item], revisions: Revisions | None) -> None:
    for item in items:
        if (revisions or {}).get(str(item.pk), item.revision) != item.revision:
            raise Conflict("The item has been edited since you saw it. Look at it again before you decide.")


def already_decided(item: Item) -> Conflict:
    """Tells the slower of two people who was first."""
    last = item.changes.filter(after__status=item.status).exclude(before__status=item.status)
    change = last.select_related("entry__actor").order_by("entry__created_at").last()
    by_whom = f": {who_did(change.entry)}" if change else ""
    return Conflict(f"The item is {item.status}{by_whom}.")


def who_did(entry: AuditEntry) -> str:
    return f"{entry.actor_name} {entry.get_action_display()} at {entry.created_at:%H:%M UTC on %d %b %Y}"
