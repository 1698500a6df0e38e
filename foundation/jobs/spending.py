"""What hosted models cost, and the daily cap. A request reserves the most that it can cost before it is sent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from functools import partial
from typing import Any, Protocol

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from foundation import config, locks
from foundation.errors import ProviderError
from foundation.jobs import holds, runner
from foundation.jobs.models import Charge, Job, JobStatus
from foundation.providers.faults import TimedOut
from foundation.providers.prompts import Usage

BATCH_SHARE = Decimal("0.5")


class Priced(Protocol):
    @property
    def provider(self) -> str: ...

    @property
    def model(self) -> str: ...


def by_day(days: int = 30) -> list[dict[str, Any]]:
    """The last days (UTC), oldest first and today last. The cost includes what open requests have reserved."""
    dates = [timezone.localdate() - timedelta(days=back) for back in reversed(range(days))]
    charges = Charge.objects.filter(day__in=dates).values_list("day")
    sums = charges.annotate(Sum("input_tokens"), Sum("output_tokens"), Sum("cost"))
    spent = {day: (read, written, float(cost)) for day, read, written, cost in sums}
    names = ("day", "input_tokens", "output_tokens", "cost_usd")
    return [dict(zip(names, (day, *spent.get(day, (0, 0, 0.0))), strict=True)) for day in dates]


def status() -> dict[str, Any]:
    paused = Job.objects.filter(status=JobStatus.QUEUED, held_by__startswith=holds.CAP).count()
    return {
        "today_usd": float(_spent_today()),
        "reserved_usd": float(_spent_today(is_settled=False)),
        "daily_cap_usd": config.current().hosted.daily_cap_usd,
        "paused": paused > 0,
        "paused_jobs": paused,
    }


@contextmanager
def metered(model: Priced, most: Usage) -> Iterator[Callable[[Usage], None]]:
    """Around one request. Yields the function to tell what was really used."""
    job = runner.current_job()
    charge = reserve(model, most, job=job)
    if charge is None:
        raise (
            paused() if job else ProviderError("The daily spend cap is reached. Raise hosted.daily_cap_usd.")
        )
    try:
        yield partial(settle, charge)
    except TimedOut:
        settle(charge, most)
        raise
    finally:
        if not charge.is_settled:
            charge.delete()


@transaction.atomic
def reserve(model: Priced, most: Usage, *, job: Job | None, in_batch: bool = False) -> Charge | None:
    """Returns nothing if that could take the day over its cap."""
    locks.hold_for_transaction("spend cap")
    if not has_room(model, most, in_batch=in_batch):
        return None
    cost = _cost(model, most, in_batch=in_batch)
    return Charge.objects.create(
        job=job, provider=model.provider, model=model.model, in_batch=in_batch, cost=cost
    )


def has_room(model: Priced, most: Usage, *, in_batch: bool) -> bool:
    cost, cap = _cost(model, most, in_batch=in_batch), config.current().hosted.daily_cap_usd
    return not cost or cap is None or _spent_today() + cost <= Decimal(str(cap))


@transaction.atomic
def settle(charge: Charge, usage: Usage) -> None:
    used = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
    amounts = used | {"cost": _cost(charge, usage, in_batch=charge.in_batch)}
    if (
        Charge.objects.filter(pk=charge.pk, is_settled=False).update(is_settled=True, **amounts)
        and charge.job_id
    ):
        Job.objects.filter(pk=charge.job_id).update(**{name: F(name) + n for name, n in amounts.items()})
    charge.is_settled = True


def paused() -> runner.Later:
    return runner.Later(
        f"Hosted work is paused by the daily spend cap of ${config.current().hosted.daily_cap_usd or 0:g}. "
        "It resumes tomorrow (UTC), or when hosted.daily_cap_usd is raised in instance.yaml.",
        seconds=holds.SECONDS,
        held_by=holds.of_cap(),
    )


def _cost(model: Priced, usage: Usage, *, in_batch: bool) -> Decimal:
    prices = config.current().hosted.prices
    price = prices.get(model.model) or prices[model.provider]
    per_million = (
        Decimal(str(price.input)) * usage.input_tokens + Decimal(str(price.output)) * usage.output_tokens
    )
    return per_million / 1_000_000 * (BATCH_SHARE if in_batch else 1)


def _spent_today(**only: bool) -> Decimal:
    today = Charge.objects.filter(day=timezone.localdate(), **only)
    return today.aggregate(cost=Sum("cost"))["cost"] or Decimal(0)
