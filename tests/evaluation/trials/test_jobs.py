import pytest

from evaluation.trials import jobs
from foundation.errors import CorpmemError, ProviderError
from foundation.jobs import queue, runner
from foundation.jobs.models import Job

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def owe(monkeypatch):
    """Queues a job that raises these errors, one an attempt, and then succeeds."""
    monkeypatch.setattr(runner, "FIRST_RETRY_SECONDS", 0.001)

    def enqueue(*errors):
        left = list(errors)

        def handler():
            if left:
                raise left.pop(0)

        monkeypatch.setitem(runner._handlers, "trial", handler)
        queue.enqueue("trial")

    return enqueue


def finish():
    jobs.finish("Working", lambda _: None, judging=True)


def test_retries_and_waits_are_sat_out(owe):
    owe(ProviderError("Busy."), runner.Later("Not yet.", seconds=0.2))
    finish()
    assert list(Job.objects.values_list("status", "attempts")) == [("done", 2)]


def test_job_that_fails_for_good_ends_the_run_with_its_cause(owe):
    owe(*[ProviderError("The model is down.")] * runner.MAX_ATTEMPTS)
    with pytest.raises(CorpmemError, match=r"Nothing was scored.*trial failed\. The model is down"):
        finish()


def test_job_on_hold_ends_the_run_with_its_cause(owe):
    owe(runner.Later("The cap is reached.", seconds=3600))
    with pytest.raises(CorpmemError, match=r"on hold\. The cap is reached"):
        finish()
