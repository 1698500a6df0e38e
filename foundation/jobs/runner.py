"""Taking jobs from the table and running them.

A running job holds an advisory lock on its worker's connection. When the worker dies the lock goes with it,
so `recover` needs no time-out to tell a dead job from a slow one.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from datetime import timedelta
from typing import TypeVar

from django.db import transaction
from django.utils import timezone

from foundation import locks, logs
from foundation.jobs import holds, queue
from foundation.jobs.models import Job, JobStatus, Lane
from foundation.providers.faults import Unanswerable

MAX_ATTEMPTS = 4
FIRST_RETRY_SECONDS = 1
SECONDS_PER_WAKE_UP = 3.0

Handler = Callable[..., Mapping[str, int] | None]
HandlerT = TypeVar("HandlerT", bound=Handler)

log = logging.getLogger(__name__)
_handlers: dict[str, Handler] = {}
_running: ContextVar[Job | None] = ContextVar("running_job", default=None)


class Later(Exception):
    """Raised by a handler that cannot go on yet. The job stays owed, and no attempt is used up."""

    def __init__(self, waiting_for: str, *, seconds: float, held_by: str = "") -> None:
        super().__init__(waiting_for)
        self.seconds, self.held_by = seconds, held_by


def handles(name: str) -> Callable[[HandlerT], HandlerT]:
    """Register a job's handler. It must be safe to run twice, and may return counts to keep on the job."""

    def register(handler: HandlerT) -> HandlerT:
        _handlers[name] = handler
        return handler

    return register


def current_job() -> Job | None:
    return _running.get()


def add_counts(counts: Mapping[str, int]) -> None:
    """For a handler that has stored part of its work, and is about to raise for the rest."""
    if job := _running.get():
        total = Counter(job.counts)
        total.update(counts)
        job.counts = dict(total)


def current_lane() -> str:
    """Work that a job causes stays in that job's lane."""
    job = _running.get()
    return job.lane if job else Lane.FRESH


def work(lane: str) -> None:
    """Answer a wake-up. A long backlog is taken in turns, so that the other lane's wake-ups get through."""
    deadline = time.monotonic() + SECONDS_PER_WAKE_UP
    while run_next(lane):
        if time.monotonic() > deadline:
            queue.wake(lane)
            return


def run_next(lane: str) -> bool:
    """Run the lane's next due job, and say whether there was one."""
    job = _claim(lane)
    if job is None:
        return False
    context = _running.set(job)
    try:
        _run(job)
    finally:
        _running.reset(context)
        locks.release(_lock_name(job))
    return True


def recover() -> None:
    """Requeue the jobs of dead workers, and repeat any wake-up that the broker may have lost."""
    holds.release()
    for job in Job.objects.filter(status=JobStatus.RUNNING):
        if locks.try_acquire(_lock_name(job)):
            try:
                job.refresh_from_db()
                if job.status == JobStatus.RUNNING:
                    _retry_or_fail(job, "The worker stopped while it ran this job.")
            finally:
                locks.release(_lock_name(job))
    for lane in Lane:
        if Job.objects.filter(lane=lane, status=JobStatus.QUEUED, run_after__lte=timezone.now()).exists():
            queue.wake(lane)


@transaction.atomic
def _claim(lane: str) -> Job | None:
    due = Job.objects.filter(lane=lane, status=JobStatus.QUEUED, run_after__lte=timezone.now())
    job = due.order_by("run_after", "id").select_for_update(skip_locked=True).first()
    if job is None or not locks.try_acquire(_lock_name(job)):
        return None
    job.status, job.attempts, job.waiting_for, job.held_by = JobStatus.RUNNING, job.attempts + 1, "", ""
    job.save(update_fields=["status", "attempts", "waiting_for", "held_by"])
    return job


def _run(job: Job) -> None:
    try:
        counts = _handlers[job.name](**job.arguments)
    except Later as later:
        job.attempts, job.waiting_for, job.held_by = job.attempts - 1, str(later), later.held_by
        _requeue(job, later.seconds)
    except Unanswerable as error:
        log.error("Job %s failed. %s", job, error)
        job.error = str(error)
        _finish(job, JobStatus.FAILED)
    except Exception as error:
        log.exception("Job %s failed on attempt %d.", job, job.attempts)
        _retry_or_fail(job, logs.describe(error))
    else:
        add_counts(counts or {})
        job.error = ""
        _finish(job, JobStatus.DONE)


def _retry_or_fail(job: Job, cause: str) -> None:
    job.error = cause
    if job.attempts < MAX_ATTEMPTS:
        _requeue(job, FIRST_RETRY_SECONDS * 4 ** (job.attempts - 1))
    else:
        _finish(job, JobStatus.FAILED)


def _requeue(job: Job, seconds: float) -> None:
    job.status, job.run_after = JobStatus.QUEUED, timezone.now() + timedelta(seconds=seconds)
    job.save(update_fields=["status", "run_after", "attempts", "waiting_for", "held_by", "counts", "error"])


def _finish(job: Job, status: JobStatus) -> None:
    job.status, job.finished_at = status, timezone.now()
    job.save(update_fields=["status", "finished_at", "counts", "error"])


def _lock_name(job: Job) -> str:
    return f"job {job.pk}"
