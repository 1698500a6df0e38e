"""How long items wait for a reviewer, and how many are decided."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import Count, Min, Q
from django.db.models.functions import TruncDate
from django.utils import timezone

from foundation.accounts.models import User
from governance import queue
from governance.actions import verdicts
from memory.models import AuditChange, AuditEntry

# Each holds the items that have waited for at least that many days, and are not in the next.
AGES = {"Under a day": 0, "1 to 7 days": 1, "1 to 4 weeks": 7, "Over 4 weeks": 28}
PAIR_ACTIONS = [AuditEntry.Action.RESOLVE_DUPLICATE, AuditEntry.Action.RESOLVE_CONTRADICTION]


@dataclass(frozen=True)
class Waiting:
    total: int
    oldest: datetime | None
    by_age: dict[str, int]


def waiting(viewer: User) -> Waiting:
    """Pending items, by when they entered the queue rather than when they were said."""
    now = timezone.now()
    at_least = {
        f"days_{days}": Count("pk", filter=Q(created_at__lte=now - timedelta(days=days)) if days else None)
        for days in AGES.values()
    }
    found = queue.pending(viewer, queue.Filters()).aggregate(oldest=Min("created_at"), **at_least)
    counts = [found[name] for name in at_least]
    between = (count - older for count, older in zip(counts, [*counts[1:], 0], strict=True))
    return Waiting(counts[0], found["oldest"], dict(zip(AGES, between, strict=True)))


def decisions_by_day(days: int) -> dict[date, int]:
    """Oldest first and today last. Each item of a bulk decision counts, a pair once, and nothing undone."""
    dates = [timezone.localdate() - timedelta(days=back) for back in reversed(range(days))]
    standing = AuditChange.objects.filter(
        entry__created_at__gte=timezone.now() - timedelta(days=days),
        entry__undone_by=None,
        item__personal_owner=None,
    )
    on_items = Count("pk", filter=Q(entry__action__in=verdicts.ACTIONS))
    on_pairs = Count("entry", filter=Q(entry__action__in=PAIR_ACTIONS), distinct=True)
    by_day = standing.annotate(day=TruncDate("entry__created_at")).values("day")
    counted = dict(by_day.annotate(decisions=on_items + on_pairs).values_list("day", "decisions"))
    return {day: counted.get(day, 0) for day in dates}
