"""How the background work stands."""

from typing import Any

from django.db.models import Count

from foundation import config
from foundation.jobs import queue, spending
from foundation.jobs.models import Job, JobStatus
from memory import vectors
from memory.models import Item

MAX_FAILURES = 50


def work_status() -> dict[str, Any]:
    failed = Job.objects.filter(status=JobStatus.FAILED).order_by("-finished_at")
    waiting = Job.objects.filter(status=JobStatus.QUEUED).exclude(waiting_for="")
    return {
        "jobs": queue.tally(),
        "unchecked_items": Item.objects.unchecked().count(),
        "waiting": list(waiting.values("waiting_for").annotate(jobs=Count("pk")).order_by("waiting_for")),
        "failures": list(failed.values("id", "name", "error", "attempts", "finished_at")[:MAX_FAILURES]),
        "spend": spending.status(),
        "embeddings": vectors.status(),
        "config_problem": config.problem() or None,
    }
