"""How often reviewers approve each kind of item, and what follows for its base."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q

from foundation import config
from governance.calibration.posterior import Posterior
from memory import bases, upkeep
from memory.models import AuditChange, AuditEntry, DetectionType, Item, ItemQuerySet, SourceType, Status

Action = AuditEntry.Action


@dataclass(frozen=True, kw_only=True)
class KindRates:
    kind: str
    configured: float
    in_force: float
    overall: Posterior
    sample: Posterior
    needed: int
    """How many more decisions the sample needs before it counts."""

    @property
    def label(self) -> str:
        source, _, detection = self.kind.partition(".")
        return DetectionType(detection).label if detection else SourceType(source).label

    @property
    def target(self) -> float:
        """Only the sample speaks: the rest of the queue is decided from the top, the surest first."""
        return self.configured if self.needed else self.sample.nearest_to(self.configured)


def measure() -> list[KindRates]:
    """For each key of `confidence.base` but the mandate, which is itself a decision."""
    approved, rejected = Counter[tuple[str, bool]](), Counter[tuple[str, bool]]()
    groups = _decided().values_list("source_type", "detection_type", "is_sampled")
    for source, detection, is_sampled, total, ayes in groups.annotate(Count("pk"), Count("approved_at")):
        kind = f"{source}.{detection}" if source == SourceType.USER_VERIFICATION else source
        approved[kind, is_sampled] += ayes
        rejected[kind, is_sampled] += total - ayes

    settings, in_force = config.current(), bases.rules().base
    rates = []
    for kind, configured in settings.confidence.base.items():
        if kind == SourceType.ADMIN_MANDATE:
            continue
        sample = Posterior(approved[kind, True], rejected[kind, True])
        overall = Posterior(sample.approved + approved[kind, False], sample.rejected + rejected[kind, False])
        rates.append(
            KindRates(
                kind=kind,
                configured=configured,
                in_force=in_force[kind],
                overall=overall,
                sample=sample,
                needed=max(settings.calibration.min_decisions - sample.decisions, 0),
            )
        )
    return rates


def calibrate() -> dict[str, int]:
    """The nightly job."""
    rates = measure()
    moved = bases.step_towards({each.kind: each.target for each in rates})
    upkeep.apply_config()
    return {"decisions": sum(each.overall.decisions for each in rates), "bases_moved": moved}


def _decided() -> ItemQuerySet:
    """Each item once, by how it stands now, so that an undone or reopened decision leaves no trace.

    An approval stays one when the item is later retired. A wording that was pooled or merged while it was
    pending got no verdict, and a merged item is in the reviewer's own words.
    """
    standing = AuditChange.objects.filter(item=OuterRef("pk"), entry__undone_by=None)
    lost_a_contradiction = standing.filter(
        entry__action=Action.RESOLVE_CONTRADICTION,
        entry__details__resolution__in=["kept_a", "kept_b"],
        after__status=Status.SUPERSEDED,
    )
    made_by_merging = standing.filter(
        entry__action__in=[Action.RESOLVE_DUPLICATE, Action.RESOLVE_CONTRADICTION], before__isnull=True
    )
    has_verdict = Q(approved_at__isnull=False) | Q(status=Status.REJECTED) | Q(Exists(lost_a_contradiction))
    return Item.objects.shared().filter(has_verdict, ~Exists(made_by_merging))
