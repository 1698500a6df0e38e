"""Settling duplicates and contradictions."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from foundation.accounts.models import User
from foundation.accounts.people import require_reviewer
from foundation.errors import Conflict, InvalidInput
from governance.actions import access, verdicts
from memory import changes, lifecycle, lookup, wording
from memory.actions import personal
from memory.changes import Decision
from memory.models import AuditEntry, Item, Relation, RelationKind, RelationStatus, Sensitivity, Status

RESOLUTIONS: dict[str, list[str]] = {
    RelationKind.DUPLICATE: ["kept_a", "kept_b", "different", "merged"],
    RelationKind.CONTRADICTION: ["kept_a", "kept_b", "both_valid", "merged"],
}


def resolve_pair(
    *,
    actor: User,
    kind: str,
    pair_id: str | UUID,
    resolution: str,
    title: str = "",
    content: str = "",
    reason: str = "",
    revisions: access.Revisions | None = None,
) -> AuditEntry:
    require_reviewer(actor)
    if resolution not in RESOLUTIONS[kind]:
        raise InvalidInput("resolution", f"The resolution must be one of: {', '.join(RESOLUTIONS[kind])}.")
    with changes.deciding(AuditEntry.Action(f"resolve_{kind}"), actor=actor, reason=reason) as decision:
        pair = lookup.by_id(Relation.objects.reviewable_by(actor).filter(kind=kind), pair_id)
        if pair.settled_by:
            raise Conflict(f"The pair is already settled: {access.who_did(pair.settled_by)}.")
        a, b = map(decision.touch, access.items_to_decide(actor, [pair.item_a_id, pair.item_b_id], revisions))
        _mark_resolved(decision, pair, resolution)
        decision.entry.details = {"pair_id": str(pair.pk), "resolution": resolution}
        if resolution == "merged":
            _merge(decision, kind, [a, b], title=title, content=content)
        elif resolution in ("kept_a", "kept_b"):
            kept, other = (a, b) if resolution == "kept_a" else (b, a)
            _keep(decision, kind, kept, [other])
    return decision.entry


def resolve_group(
    *,
    actor: User,
    kept_id: str | UUID,
    other_ids: Sequence[str | UUID],
    revisions: access.Revisions | None = None,
) -> AuditEntry:
    """Keep one of several wordings of a fact. Wordings that are left out keep their own pairs."""
    with changes.deciding(AuditEntry.Action.RESOLVE_DUPLICATE, actor=actor) as decision:
        items = access.items_to_decide(actor, [kept_id, *other_ids], revisions)
        if len(items) < 2:
            raise InvalidInput("item_ids", "Choose at least one other wording to pool with the one you keep.")
        if retired := [item for item in items if not item.is_live]:
            raise access.already_decided(retired[0])
        inside = Relation.objects.open().filter(item_a__in=items, item_b__in=items)
        if inside.filter(kind=RelationKind.CONTRADICTION).exists():
            raise Conflict(
                "Two of these wordings are flagged as contradicting each other. Settle that first."
            )
        if len({item.project for item in items} - {""}) > 1 and items[0].project:
            raise InvalidInput("item_ids", "These belong to different projects. Keep a company-wide wording.")
        kept, *others = map(decision.touch, items)
        pairs = list(inside)
        if not pairs:
            raise Conflict("These items are no longer flagged as duplicates of each other.")
        for pair in pairs:
            if kept.pk in (pair.item_a_id, pair.item_b_id):
                _mark_resolved(decision, pair, "kept_a" if kept.pk == pair.item_a_id else "kept_b")
        decision.entry.details = {"kept_id": str(kept.pk), "resolution": "kept_one"}
        _keep(decision, RelationKind.DUPLICATE, kept, others)
    return decision.entry


def _mark_resolved(decision: Decision, pair: Relation, resolution: str) -> None:
    pair.status, pair.resolution, pair.settled_by = RelationStatus.RESOLVED, resolution, decision.entry
    pair.save()


def _keep(decision: Decision, kind: str, kept: Item, others: Sequence[Item]) -> None:
    if kept.status == Status.PENDING:
        verdicts.approve(decision, kept)
    kept.reviewed_at = decision.now
    if kind == RelationKind.DUPLICATE:
        _pool(decision, kept, others)
        if kept.valid_from == kept.first_said_at:
            # It is one fact, so it has held since its earliest wording did.
            kept.valid_from = min(item.valid_from for item in [kept, *others])
    _supersede(decision, others, by=kept)
    lifecycle.recheck(kept)


def _merge(decision: Decision, kind: str, items: Sequence[Item], *, title: str, content: str) -> None:
    """The reviewer's wording becomes a new item, so that each of the old ones stays what it was."""
    first = min(items, key=lambda item: item.first_said_at)
    starts: list[datetime] = [item.valid_from for item in items]
    ends = [item.valid_until for item in items if item.valid_until]
    merged = lifecycle.new_item(
        personal.spoken(first)[0],
        title=wording.checked_title(title),
        content=wording.checked_content(content),
        domain=first.domain,
        project=max(item.project for item in items) if all(item.project for item in items) else "",
        valid_from=min(starts) if kind == RelationKind.DUPLICATE else max(starts),
        valid_until=max(ends) if len(ends) == len(items) else None,
        status=Status.APPROVED,
        approved_at=decision.now,
        reviewed_at=decision.now,
    )
    # Its words come from both sides, so neither contributor's evidence stands for them alone.
    merged.source_digest = ""
    decision.touch(merged, is_new=True)
    decision.entry.details["merged_id"] = str(merged.pk)
    _pool(decision, merged, items)
    _supersede(decision, items, by=merged)
    lifecycle.recheck(merged)


def _pool(decision: Decision, kept: Item, others: Sequence[Item]) -> None:
    for other in others:
        kept.audience = _narrower(kept.audience, other.audience)
        kept.sensitivity = Sensitivity.stricter(kept.sensitivity, other.sensitivity)
        if other.status == Status.MANDATORY:
            kept.status = Status.MANDATORY  # a mandate ends only by being revoked
        lifecycle.copy_evidence(other.evidence.all(), kept, added_by=decision.entry)
    for other in others:
        # As history it says the same thing, so it must not stay open to more people than the item kept.
        other.audience, other.sensitivity = kept.audience, kept.sensitivity


def _narrower(one: list[str], other: list[str]) -> list[str]:
    if not one or not other:
        return one or other
    if shared := sorted(set(one) & set(other)):
        return shared
    raise InvalidInput(
        "resolution", "Their audiences have no group in common. Edit one of them, or keep both."
    )


def _supersede(decision: Decision, items: Sequence[Item], *, by: Item) -> None:
    for item in items:
        lifecycle.close_window(item, by.valid_from if item.is_in_force else item.valid_from)
        item.status, item.superseded_by = Status.SUPERSEDED, by
        lifecycle.close_pairs(item, decision.entry)
