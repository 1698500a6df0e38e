"""Works off the job table in this process, as a worker would."""

import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.utils import timezone

from foundation.errors import CorpmemError
from foundation.jobs import runner
from foundation.jobs.models import Job, JobStatus, Lane

THREADS = 2
POLL_SECONDS = 0.1
GRACE_SECONDS = 8
# A job that says it must wait for longer than this is not waited for.
PATIENCE_SECONDS = 600

ShowProgress = Callable[[str], None]


def finish(activity: str, show: ShowProgress, *, judging: bool) -> None:
    """Returns when no job is owed, and raises if one fails or is put on hold: its work would count as missed.

    Without `judging`, new items are not compared, which takes time and may cost money.
    """
    crew = _Crew(skipped=[] if judging else ["check_item"])
    try:
        crew.start()
        while owed := crew.owed():
            waiting = crew.jobs.filter(status=JobStatus.QUEUED).exclude(waiting_for="").first()
            show(f"{activity}: {owed:,} to go" + (f". {waiting.waiting_for}" if waiting else ""))
            time.sleep(POLL_SECONDS)
    finally:
        crew.stop()


class _Crew:
    def __init__(self, skipped: list[str]) -> None:
        self.jobs = Job.objects.exclude(name__in=skipped)
        self._unwanted = Job.objects.filter(name__in=skipped, status=JobStatus.QUEUED)
        self._stopping = threading.Event()
        self._crashes: list[Exception] = []
        # Daemons, so that a model that does not answer cannot hold up Ctrl-C.
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(THREADS)]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join(max(deadline - time.monotonic(), 0))

    def owed(self) -> int:
        if self._crashes:
            raise self._crashes[0]
        # Counted first, so that a job that fails meanwhile is seen below.
        owed = self.jobs.filter(status__in=[JobStatus.QUEUED, JobStatus.RUNNING]).count()
        if failed := self.jobs.filter(status=JobStatus.FAILED).first():
            raise CorpmemError(f"Nothing was scored, because the job {failed.name} failed. {failed.error}")
        too_late = timezone.now() + timedelta(seconds=PATIENCE_SECONDS)
        if on_hold := self.jobs.filter(status=JobStatus.QUEUED, run_after__gt=too_late).first():
            cause = on_hold.waiting_for or on_hold.error
            raise CorpmemError(f"Nothing was scored, because the job {on_hold.name} is on hold. {cause}")
        return owed

    def _work(self) -> None:
        try:
            while not self._stopping.is_set():
                self._unwanted.delete()
                due = self.jobs.filter(status=JobStatus.QUEUED, run_after__lte=timezone.now())
                if not (due.exists() and any(runner.run_next(lane) for lane in Lane)):
                    self._stopping.wait(POLL_SECONDS)
        except Exception as error:
            self._crashes.append(error)
        finally:
            connection.close()
