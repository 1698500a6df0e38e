"""Jobs that wait for a batch or for the spend cap sleep until their hold is gone, and do not poll."""

import hashlib
from functools import partial

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from foundation import config
from foundation.jobs import queue
from foundation.jobs.models import Batch, Job, JobStatus, Lane

# A held job looks for itself after this long, which is longer than any command waits.
SECONDS = 3600
CAP = "cap"


def of_batch(batch_id: int) -> str:
    return f"batch {batch_id}"


def of_cap() -> str:
    """Changes with whatever may make room: the day, the settings, or a batch giving back its reserve."""
    settings = config.current()
    last_ended = Batch.objects.aggregate(at=Max("ended_at"))["at"]
    state = (
        timezone.localdate(),
        last_ended,
        settings.hosted,
        settings.extractor,
        settings.judge,
        settings.embeddings,
    )
    return f"{CAP} {hashlib.sha256(repr(state).encode()).hexdigest()[:16]}"


def release() -> int:
    """Wake the jobs whose hold is gone, and say how many."""
    held = Job.objects.filter(status=JobStatus.QUEUED).exclude(held_by="")
    if not held.exists():
        return 0
    standing = [of_cap(), *map(of_batch, Batch.objects.filter(ended_at=None).values_list("pk", flat=True))]
    count = held.exclude(held_by__in=standing).update(held_by="", waiting_for="", run_after=timezone.now())
    if count:
        for lane in Lane:
            transaction.on_commit(partial(queue.wake, lane))
    return count
