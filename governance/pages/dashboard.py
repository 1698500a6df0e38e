from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from rest_framework import serializers

from foundation import pages
from foundation.accounts.authentication import caller
from foundation.accounts.people import require_admin
from foundation.jobs import queue as jobs
from foundation.jobs import spending
from governance import queue, status, workload
from governance.pages import charts, tabs

DAYS = 30


class Retry(serializers.Serializer[Any]):
    job = serializers.IntegerField(required=False, min_value=1)


@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    viewer = caller(request)
    require_admin(viewer)
    work = status.work_status()
    cap = work["spend"]["daily_cap_usd"]
    spent = {day["day"]: day["cost_usd"] for day in spending.by_day(DAYS)}
    context = {
        "days": DAYS,
        "work": work,
        "queues": [(tab, tab.count(viewer, queue.Filters())) for tab in tabs.TABS],
        "waiting": workload.waiting(viewer),
        "decisions": charts.day_chart(workload.decisions_by_day(DAYS), "{:,.0f}".format),
        "spend": charts.day_chart(spent, _dollars, limit=cap),
        "cap": None if cap is None else _dollars(cap),
    }
    return render(request, "governance/dashboard.html", context)


@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    """One failed job, or without `job` all of them."""
    require_admin(caller(request))
    count = jobs.retry_failed(pages.checked(Retry, request.POST.dict()).get("job"))
    if not count:
        notice = "Nothing was left to retry."
        return pages.go_back(request, notice, level=messages.INFO, to=reverse("dashboard"))
    return pages.go_back(request, f"{count:,} job{pluralize(count)} queued again.", to=reverse("dashboard"))


def _dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"
