"""Decisions on single items, one at a time or in bulk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from uuid import UUID

from foundation.accounts.models import User
from foundation.errors import InvalidInput
from governance.actions import access
from memory import changes, lifecycle
from memory.changes import Decision
from memory.models import AuditEntry, Evidence, Item, SourceType, Status
from memory.models.items import IN_FORCE

Action = AuditEntry.Action


def decide(
    *,
    actor: User,
    action: str,
    item_ids: Sequence[str | UUID],
    reason: str = "",
    revisions: access.Revisions | None = None,
) -> AuditEntry:
    """All of the items or none: if one has been decided or edited meanwhile, the caller is told."""
    if action not in _RULES:
        raise InvalidInput("action", f"The action must be one of: {', '.join(_RULES)}.")
    if not item_ids:
        raise InvalidInput("item_ids", "Choose at least one item.")
    rule = _RULES[action]
    with changes.deciding(Action(action), actor=actor, reason=reason) as decision:
        items = access.items_to_decide(actor, item_ids, revisions)
        for item in items:
            if not applies_to(action, item):
                raise access.already_decided(item)
        for item in items:
            rule.apply(decision, decision.touch(item))
    return decision.entry


def applies_to(action: str, item: Item) -> bool:
    if action == Action.REVOKE and item.awaits_successor:
        return True
    return item.status in _RULES[action].starts_from


def approve(decision: Decision, item: Item) -> None:
    item.status = Status.APPROVED
    item.approved_at = item.reviewed_at = decision.now


def _mandate(decision: Decision, item: Item) -> None:
    item.status = Status.MANDATORY
    item.approved_at, item.reviewed_at = item.approved_at or decision.now, decision.now
    mandate = Evidence(
        user=decision.entry.actor,
        source_type=SourceType.ADMIN_MANDATE,
        user_quote=item.content,
        title=item.title,
        content=item.content,
        said_at=decision.now,
        sureness=0,
    )
    lifecycle.copy_evidence([mandate], item, added_by=decision.entry)


def _reject(decision: Decision, item: Item) -> None:
    item.status, item.reviewed_at = Status.REJECTED, decision.now
    lifecycle.close_pairs(item, decision.entry)


def _revoke(decision: Decision, item: Item) -> None:
    item.status = Status.REVOKED
    lifecycle.close_window(item, decision.now)
    lifecycle.close_pairs(item, decision.entry)


def _renew(decision: Decision, item: Item) -> None:
    item.reviewed_at = decision.now


def _reopen(decision: Decision, item: Item) -> None:
    item.status = Status.PENDING
    lifecycle.recheck(item)


@dataclass(frozen=True)
class _Rule:
    starts_from: Sequence[str]
    apply: Callable[[Decision, Item], None]


_RULES: dict[str, _Rule] = {
    Action.APPROVE.value: _Rule([Status.PENDING], approve),
    Action.REJECT.value: _Rule([Status.PENDING], _reject),
    Action.MANDATE.value: _Rule([Status.PENDING, Status.APPROVED], _mandate),
    Action.REVOKE.value: _Rule(IN_FORCE, _revoke),
    # For a rejected item that people keep stating, renewing means that it stays rejected.
    Action.RENEW.value: _Rule([*IN_FORCE, Status.REJECTED], _renew),
    Action.REOPEN.value: _Rule([Status.REJECTED], _reopen),
}
ACTIONS = list(_RULES)
