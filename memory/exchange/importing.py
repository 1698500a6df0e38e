"""Rows become pending items, or evidence for the items that they restate."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID, uuid4

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from foundation import locks
from foundation.accounts.models import Group, User
from foundation.errors import InvalidInput
from foundation.jobs.models import Lane
from memory import wording
from memory.actions import stating
from memory.exchange.rows import Contents, Problem, Row
from memory.models import Evidence, ItemVersion, Sensitivity, SourceType

_MAX_NAME = 280


@dataclass(kw_only=True)
class Report:
    intake: UUID
    created: int = 0
    restated: int = 0
    known: int = 0
    skipped: int
    errors: list[Problem]
    warnings: list[str]


def import_rows(
    contents: Contents,
    *,
    name: str,
    user: User,
    hurry: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Report:
    """Each row commits by itself, so an import that was interrupted goes on when it is run again."""
    report = Report(
        intake=uuid4(), skipped=contents.skipped, errors=[*contents.problems], warnings=[*contents.warnings]
    )
    name, now = wording.storable(name)[-_MAX_NAME:], timezone.now()
    # Of two rows with the same words, the first makes the item, and that should be one that still holds.
    rows = sorted(contents.rows, key=lambda row: row.valid_until is not None and row.valid_until <= now)
    with locks.held("import"):
        seen, groups = _keys_imported(user), set(Group.objects.values_list("name", flat=True))
        for number, row in enumerate(rows, start=1):
            if progress:
                progress(number)
            if _key(row) in seen or _was_exported_here(row):
                report.known += 1
                continue
            try:
                recorded = _record(row, _evidence(row, name, user, report.intake, now), hurry)
            except InvalidInput as error:
                report.errors.append(Problem(row.line, str(error)))
                continue
            seen.add(_key(row))
            report.created += recorded.is_new
            report.restated += not recorded.is_new
        for group in Group.objects.exclude(name__in=groups).order_by("name"):
            report.warnings.append(f"The group {group.name!r} is new, and has no members yet.")
    report.errors.sort()
    return report


def _key(row: Row) -> str:
    """Kept with the evidence, which outlives edits and decisions. It knows nothing of the file."""
    limits = [row.project, str(row.is_restricted), *sorted(name.casefold() for name in row.audience)]
    return wording.digest("\0".join([wording.digest(row.content), *limits]))


def _keys_imported(user: User) -> set[str]:
    """A second person who imports the same document is no second witness."""
    theirs_or_shared = Q(user=user) | Q(item__personal_owner=None)
    imported = Evidence.objects.filter(theirs_or_shared, source_type=SourceType.DOCUMENT)
    return set(imported.values_list("turn_key", flat=True))


def _was_exported_here(row: Row) -> bool:
    with suppress(ValueError):
        wordings = ItemVersion.objects.filter(item=UUID(row.id)).values_list("content", flat=True)
        return wording.digest(row.content) in map(wording.digest, wordings)
    return False


def _evidence(row: Row, name: str, user: User, intake: UUID, now: datetime) -> Evidence:
    return Evidence(
        user=user,
        title=row.title,
        content=row.content,
        user_quote=row.passage or row.content,
        domain=stating.checked_domain(row.domain),
        project=row.project,
        source_type=SourceType.DOCUMENT,
        source_ref=f"{name}:{row.line}" if row.passage else name,
        intake=intake,
        said_at=now,
        turn_key=_key(row),
    )


@transaction.atomic
def _record(row: Row, evidence: Evidence, hurry: bool) -> stating.Recorded:
    valid_from = row.valid_from or min(evidence.said_at, row.valid_until or evidence.said_at)
    stating.check_window(valid_from, row.valid_until)
    try:
        return stating.record(
            evidence,
            lane=Lane.FRESH if hurry else Lane.BACKFILL,
            project=row.project,
            audience=_groups_named(row.audience),
            sensitivity=Sensitivity.RESTRICTED if row.is_restricted else Sensitivity.INTERNAL,
            valid_from=valid_from,
            valid_until=row.valid_until,
        )
    except IntegrityError as error:
        if "one_pending_item_per_wording" not in str(error):
            raise
        raise InvalidInput(
            "sensitivity",
            "The row is restricted, but the same words wait for review as an item that is not. "
            "Restrict or reject that item, then import again.",
        ) from None


def _groups_named(names: Sequence[str]) -> list[str]:
    """An unknown group is made, without members: reviewers then see it, and cannot drop it by an edit."""
    groups = (
        Group.objects.filter(name=name).first()
        or Group.objects.filter(name__iexact=name).first()
        or Group.objects.create(name=name)
        for name in names
    )
    return sorted({group.name for group in groups})
