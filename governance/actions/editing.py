"""Changing an item's words, scope, window or audience."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from foundation.accounts.models import Group, User
from foundation.errors import Forbidden, InvalidInput
from governance.actions import access
from memory import changes, lifecycle, lookup, wording
from memory.actions import personal, stating
from memory.models import AuditEntry, Item, Sensitivity, SourceType, Status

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
    # New words make new pairs: the check that follows flags again those that still stand.
    lifecycle.close_pairs(item, decision.entry, unless_they_can_conflict="content" not in changed)
    if changed.keys() & {"audience", "sensitivity"}:
        _limit_pooled_wordings(decision, item)
    if changed.keys() & {"title", "content"}:
        lifecycle.reword(
            item, title=changed.get("title", item.title), content=changed.get("content", item.content)
        )
    else:
        item.revision += 1
        lifecycle.recheck(item)
    if item.is_personal:
        _forget_earlier_words(item)


def _limit_pooled_wordings(decision: changes.Decision, item: Item) -> None:
    """The duplicates that it superseded say the same, and remain readable as history."""
    pooled = Item.objects.shared().filter(
        status=Status.SUPERSEDED, evidence__origin__in=item.evidence.values("origin")
    )
    for wording_of_it in map(decision.touch, pooled.distinct()):
        wording_of_it.audience, wording_of_it.sensitivity = item.audience, item.sensitivity


def _forget_earlier_words(item: Item) -> None:
    """What its owner takes out of a personal item must not come to light when it is shared."""
    item.versions.exclude(revision=item.text_revision).delete()
    added_by_hand = item.evidence.filter(source_type=SourceType.MANUAL)
    added_by_hand.update(title=item.title, content=item.content, user_quote=item.content)
    item.source_digest = item.content_digest if added_by_hand else item.source_digest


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
