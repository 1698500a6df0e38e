from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from corpmem import waiting
from foundation.errors import CorpmemError
from foundation.jobs import runner, spending
from foundation.jobs.models import Charge, Job
from memory.models import Item
from tests.support.cast import run_jobs
from tests.support.hosted import extraction, status, types
from tests.support.providers import HANG, Said, sensible

pytest_plugins = ["tests.support.hosted"]

# A request reserves a little over $0.02, and then costs $0.002.
ROOM_FOR_ONE = {"daily_cap_usd": 0.0225}


def test_tokens_and_cost_are_kept_on_the_job_and_by_day_even_for_a_useless_reply(providers, cast):
    providers.use(hosted={"prices": {"claude-haiku-5-5": {"input": 2, "output": 10}}})
    providers.faults = [429]
    providers.model = lambda asked: sensible(asked) if len(providers.asked) > 1 else Said("Not JSON.")
    types(cast.author, "Hello.")
    run_jobs()
    job = extraction()
    assert (job.input_tokens, job.output_tokens, job.cost) == (2000, 400, Decimal("0.008"))
    yesterday, today = spending.by_day(2)
    assert yesterday["cost_usd"] == 0
    assert today == {
        "day": timezone.localdate(),
        "input_tokens": 2000,
        "output_tokens": 400,
        "cost_usd": 0.008,
    }


def test_model_without_a_price_costs_its_providers(providers, cast):
    providers.use(extractor=providers.choice("anthropic", "some-model"))
    types(cast.author, "Hello.")
    run_jobs()
    assert extraction().cost == Decimal("0.02")


def test_request_that_timed_out_keeps_its_reserve(providers, cast):
    providers.use(hosted={"timeout_seconds": 0.1})
    providers.fault_for = lambda body: HANG
    types(cast.author, "Hello.")
    runner.run_next("fresh")
    assert extraction().cost > Decimal("0.06")


@pytest.fixture
def paused(providers, cast):
    providers.use(hosted=ROOM_FOR_ONE)
    types(cast.author, "Hello.")
    types(cast.colleague, "Fact: Pallets leave by gate 4.")
    run_jobs()


def test_cap_pauses_work_visibly_and_waiting_ends_with_the_cause(providers, cast, paused):
    runner.recover()
    run_jobs()
    shown = status(cast)
    assert shown["jobs"] == {"queued": 1, "running": 0, "failed": 0}
    assert shown["spend"].items() >= {"today_usd": 0.002, "paused": True, **ROOM_FOR_ONE}.items()
    assert len(providers.asked) == 1
    with pytest.raises(CorpmemError, match=r"daily spend cap of \$0.0225"):
        waiting.wait_for_jobs(since=timezone.now())


def test_work_resumes_when_the_cap_is_raised(providers, cast, paused):
    providers.use(hosted={"daily_cap_usd": None})
    waiting.wait_for_jobs(since=timezone.now(), supervise=run_jobs)
    assert (Item.objects.count(), status(cast)["spend"]["paused"]) == (1, False)


def test_work_resumes_the_next_day(providers, cast, paused, monkeypatch):
    tomorrow = timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    Job.objects.filter(status="queued").update(run_after=tomorrow + timedelta(minutes=30))
    runner.recover()
    run_jobs()
    assert Item.objects.count() == 1


def test_batch_takes_only_what_the_cap_has_room_for_and_the_rest_follows(providers, cast):
    providers.use(hosted={"daily_cap_usd": 0.025})
    for text in ("One.", "Two.", "Three."):
        types(cast.author, text, days_ago=100)
    waiting.wait_for_jobs(since=timezone.now(), supervise=run_jobs)
    assert [len(requests) for requests in providers.batches.values()] == [2, 1]


def test_free_model_is_not_paused(providers, cast):
    providers.use(extractor=providers.choice("openai_compatible", "some-model"), hosted={"daily_cap_usd": 0})
    types(cast.author, "Hello.")
    run_jobs()
    assert (extraction().status, Charge.objects.get().input_tokens) == ("done", 1000)
