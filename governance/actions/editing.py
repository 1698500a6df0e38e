"""Changing an item's words, scope, window or audience."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from foundation.accounts.models import Group, User
from foundation.errors import Forbidden, InvalidInput
from governance.actions import access
from memory import changes, lifecycle, lookup, wording
from memory.actions import personal, stating
from memory.models import AuditEntry, Item, Sensitivity, Status

CONTRIBUTOR_FIELDS = {"title", "content", "domain", "project", "valid_from", "valid_until"}
REVIEWER_FIELDS = CONTRIBUTOR_FIELDS | {"audience", "sensitivity"}


def edit_item(
    *,
    actor: User,
    item_id: str | UUID,
    fields: Mapping[str, Any],
    revision: int | None = None,
    reason: str = "",
) -> AuditEntry | None:
    """Returns no entry if nothing differed."""
    with changes.deciding(AuditEntry.Action.EDIT, actor=actor, reason=reason) as decision:
        item = lookup.by_id(Item.objects.visible_to(actor, personal=True), item_id)
        allowed = editable_fields(item, actor)
        if not allowed:
            raise Forbidden("You may edit an item only while it is pending and nobody else has said it.")
        if refused := sorted(fields.keys() - allowed):
            raise Forbidden(f"You may not change {refused[0]}.")
        access.require_revisions([item], None if revision is None else {str(item.pk): revision})
        if not item.is_personal and not item.is_live:
            raise access.already_decided(item)
        checked = {name: _checked(name, value, item) for name, value in fields.items()}
        changed = {name: value for name, value in checked.items() if value != getattr(item, name)}
        if not changed:
            return None
        apply_edit(decision, decision.touch(item), changed)
    return decision.entry


def editable_fields(item: Item, actor: User) -> set[str]:
    if item.is_reviewable_by(actor):
        return REVIEWER_FIELDS
    # Rewording what others have said too would put words into their mouths.
    speakers = set(personal.spoken(item).values_list("user", flat=True))
    return CONTRIBUTOR_FIELDS if item.status == Status.PENDING and speakers == {actor.pk} else set()


def apply_edit(decision: changes.Decision, item: Item, changed: Mapping[str, Any]) -> None:
    for name in changed.keys() - {"title", "content"}:
        setattr(item, name, changed[name])
    stating.check_window(item.valid_from, item.valid_until)
    if changed.keys() & {"content", "project", "valid_from", "valid_until"}:
        # The check that follows flags again those that still stand.
        lifecycle.close_pairs(item, decision.entry)
    if changed.keys() & {"title", "content"}:
        lifecycle.reword(
            item, title=changed.get("title", item.title), content=changed.get("content", item.content)
        )
    else:
        item.revision += 1
        lifecycle.recheck(item)


def _checked(name: str, value: Any, item: Item) -> Any:
    match name:
        case "title":
            return wording.checked_title(value)
        case "content":
            return wording.checked_content(value)
        case "domain":
            # An item keeps a domain that has since left instance.yaml.
            return item.domain if value == item.domain else stating.checked_domain(value or "")
        case "project":
            return wording.storable(value or "")
        case "valid_from":
            return value or item.first_said_at
        case "audience":
            if unknown := set(value) - set(Group.objects.values_list("name", flat=True)):
                raise InvalidInput("audience", f"There is no group {min(unknown)}.")
            return sorted(set(value))
        case "sensitivity" if value not in Sensitivity.values:
            raise InvalidInput(
                "sensitivity", f"The sensitivity must be one of: {', '.join(Sensitivity.values)}."
            )
    return value
