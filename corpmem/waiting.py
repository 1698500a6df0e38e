"""Waiting for the background work, with a worker of our own for the while if none runs."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Count
from django.utils import timezone

from corpmem import children
from corpmem.console import Progress, counted
from foundation.errors import CorpmemError
from foundation.jobs import holds, queue, runner
from foundation.jobs.models import Job, JobStatus

POLL_SECONDS = 0.2
CHECK_SECONDS = 2
# A job that says it must wait for longer than this is not waited for.
PATIENCE_SECONDS = 600


def wait_for_jobs(*, since: datetime, supervise: Callable[[], None] | None = None) -> None:
    """Raises if a job has failed since then, or work is on hold. `supervise` is for who runs a worker already."""
    worker: children.Child | None = None
    next_check = 0.0
    try:
        with Progress() as progress:
            while owed := _owed() or holds.release():
                progress.show(f"Extracting and comparing: {counted(owed, 'job')} to go")
                if supervise:
                    supervise()
                elif time.monotonic() >= next_check:
                    worker = _ensure_worker(worker)
                    runner.recover()
                    next_check = time.monotonic() + CHECK_SECONDS
                time.sleep(POLL_SECONDS)
    finally:
        if worker:
            children.stop(worker)
    _raise_for_unfinished(since)


def _owed() -> int:
    owed = Job.objects.filter(status__in=[JobStatus.QUEUED, JobStatus.RUNNING])
    return owed.filter(run_after__lte=timezone.now() + timedelta(seconds=PATIENCE_SECONDS)).count()


def _ensure_worker(own: children.Child | None) -> children.Child | None:
    if own and own.poll() is None:
        return own
    if own and own.returncode > 0:
        raise CorpmemError("The worker could not run; its message is above. The work stays queued.")
    if not queue.broker_answers():
        raise CorpmemError("The broker at CELERY_BROKER_URL does not answer. The work stays queued.")
    return None if queue.worker_answers(timeout=1) else children.start("worker")


def _raise_for_unfinished(since: datetime) -> None:
    failed = Job.objects.filter(status=JobStatus.FAILED, finished_at__gte=since)
    if causes := list(failed.values_list("error").annotate(jobs=Count("pk")).order_by("-jobs")[:3]):
        listed = " ".join(f"{jobs} failed: {cause}" for cause, jobs in causes)
        raise CorpmemError(
            f"Some jobs did not finish. {listed} Nothing is lost: `corpmem sweep` tries them again."
        )
    if on_hold := Job.objects.filter(status=JobStatus.QUEUED).exclude(waiting_for="").first():
        raise CorpmemError(f"Some work is on hold, and stays queued. {on_hold.waiting_for}")
