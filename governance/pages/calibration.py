import json
from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from foundation import config, pages
from foundation.accounts.authentication import caller
from foundation.accounts.people import require_admin
from governance.calibration import labelled_sets, rates
from memory.models import AuditEntry

BASE_ACTIONS = [AuditEntry.Action.MOVE_BASES, AuditEntry.Action.RESET_BASES]
LATEST_CHANGES = 5


@require_safe
def calibration(request: HttpRequest) -> HttpResponse:
    require_admin(caller(request))
    kinds = rates.measure()
    context = {
        "measured": [each for each in kinds if each.overall.decisions or each.in_force != each.configured],
        "unmeasured": [
            each for each in kinds if not each.overall.decisions and each.in_force == each.configured
        ],
        "settings": config.current().calibration,
        "changes": AuditEntry.objects.filter(action__in=BASE_ACTIONS).order_by("-created_at")[
            :LATEST_CHANGES
        ],
    }
    return render(request, "governance/calibration.html", context)


@require_safe
def conversations_set(request: HttpRequest) -> HttpResponse:
    require_admin(caller(request))
    return _download(request, "conversations", labelled_sets.conversations(caller(request)))


@require_safe
def pairs_set(request: HttpRequest) -> HttpResponse:
    require_admin(caller(request))
    return _download(request, "pairs", labelled_sets.pairs(caller(request)))


def _download(request: HttpRequest, name: str, rows: Iterable[labelled_sets.Row]) -> HttpResponse:
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    if not lines:
        notice = f"There are no decided {name} to export yet."
        return pages.go_back(request, notice, level=messages.INFO, to=reverse("calibration"))
    return HttpResponse(
        lines,
        content_type="application/jsonl; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}.jsonl"'},
    )
