"""The confidence bases in force: those of instance.yaml, as far as calibration has not moved them."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from foundation import config, locks
from foundation.config.schema import Confidence
from memory.models import AuditEntry, LearntBase

# Under a day, so that a night's run that starts a little earlier than the last one still counts.
ONE_NIGHT = timedelta(hours=20)
_LOCK = "bases"

Moves = dict[str, tuple[float, float]]


def rules() -> Confidence:
    """What confidence is computed from."""
    settings = config.current()
    if not settings.calibration.update_bases:
        return settings.confidence
    learnt = {row.kind: _allowed(row, settings) for row in LearntBase.objects.all()}
    return settings.confidence.model_copy(update={"base": configured(settings) | learnt})


def configured(settings: config.Config) -> dict[str, float]:
    return {str(kind): base for kind, base in settings.confidence.base.items()}


@transaction.atomic
def step_towards(targets: Mapping[str, float]) -> int:
    """Move each base by at most one step a night, and say how many moved. `upkeep` then has items recounted."""
    follow_config()
    settings, now = config.current(), timezone.now()
    if not settings.calibration.update_bases:
        return 0
    stored, moves = LearntBase.objects.in_bulk(), Moves()
    for kind, target in targets.items():
        start, row = configured(settings)[kind], stored.get(kind)
        if row and now - row.moved_at < ONE_NIGHT:
            continue
        before = row.value if row else start
        after = _near(
            _near(target, start, settings.calibration.max_shift), before, settings.calibration.max_step
        )
        if after != before:
            LearntBase(kind=kind, configured=start, value=after, moved_at=now).save()
            moves[kind] = before, after
    _audit(AuditEntry.Action.MOVE_BASES, moves)
    return len(moves)


@transaction.atomic
def follow_config() -> None:
    """Give up what instance.yaml no longer allows: the flag is off, a base was set anew, or the bound shrank."""
    locks.hold_for_transaction(_LOCK)
    settings, moves = config.current(), Moves()
    for row in LearntBase.objects.order_by("kind"):
        allowed = _allowed(row, settings)
        if allowed != row.value:
            moves[row.kind] = row.value, allowed
        if not _stands(row, settings):
            row.delete()
        elif allowed != row.value:
            row.value = allowed
            row.save()
    _audit(AuditEntry.Action.RESET_BASES, moves)


def _stands(row: LearntBase, settings: config.Config) -> bool:
    return settings.calibration.update_bases and row.configured == configured(settings)[row.kind]


def _allowed(row: LearntBase, settings: config.Config) -> float:
    if not _stands(row, settings):
        return configured(settings)[row.kind]
    return _near(row.value, row.configured, settings.calibration.max_shift)


def _near(value: float, centre: float, reach: float) -> float:
    # Rounded, so that many steps leave no trail of float dust.
    return min(max(value, round(centre - reach, 9)), round(centre + reach, 9))


def _audit(action: AuditEntry.Action, moves: Moves) -> None:
    if moves:
        told = (f"{_name(kind)} {before:.2f} → {after:.2f}" for kind, (before, after) in moves.items())
        AuditEntry.objects.create(
            action=action,
            actor=None,
            reason=", ".join(told),
            details={kind: {"before": before, "after": after} for kind, (before, after) in moves.items()},
        )


def _name(kind: str) -> str:
    return kind.rpartition(".")[2].replace("_", " ")
