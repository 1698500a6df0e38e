"""Items through a hosted judge and a hosted embedder."""

import pytest

from detector import choices
from foundation.jobs import queue
from foundation.jobs.models import Job, Lane
from memory.actions import personal
from memory.models import Item, Relation, Verdict
from tests.support.cast import limit, refresh, run_jobs
from tests.support.hosted import status
from tests.support.providers import Said, sensible

pytest_plugins = ["tests.support.hosted"]

SIXTY, TWENTY = "Claims expire after 60 days.", "Claims expire after 20 days."


def test_contradiction_is_flagged_and_its_verdict_is_paid_for_once(providers, cast):
    cast.author.says(SIXTY)
    cast.colleague.says(TWENTY)
    run_jobs()
    pair = Relation.objects.get()
    assert (pair.kind, pair.explanation, len(providers.asked)) == ("contradiction", "The numbers differ.", 1)


def test_check_that_got_no_verdict_shows_as_unfinished_and_keeps_the_others(providers, cast):
    providers.model = lambda asked: Said(stop="refusal") if asked.holds("POISON") else sensible(asked)
    cast.author.says(SIXTY)
    cast.author.says("Claims expire after POISON.")
    run_jobs()
    item = cast.colleague.says(TWENTY)
    run_jobs()
    refresh(item)
    assert (item.is_checked, Relation.objects.get().item_b) == (False, item)
    assert "1 pair in 3 tries: the model refused" in status(cast)["failures"][0]["error"]


def test_personal_item_goes_nowhere(providers, cast):
    item = cast.author.says(SIXTY)
    cast.colleague.says(TWENTY)
    personal.set_personal(actor=cast.author.user, item_id=str(item.pk), is_personal=True)
    run_jobs()
    assert providers.has_seen("20 days")
    assert not providers.has_seen("60 days")


@pytest.mark.parametrize("restricted_comes_first", [True, False])
def test_restricted_item_is_found_by_words_and_judged_here(providers, cast, restricted_comes_first):
    for content in (SIXTY, TWENTY) if restricted_comes_first else (TWENTY, SIXTY):
        item = cast.author.says(content)
        if content == SIXTY:
            limit(item, sensitivity="restricted")
        run_jobs()
    assert Relation.objects.get().kind == "contradiction"
    assert Verdict.objects.get().judge == choices.local_judge().name
    assert not providers.has_seen("60 days")
    assert not Item.objects.unchecked().exists()


def test_restricted_item_is_found_by_a_shared_entity_alone(providers, cast):
    limit(cast.author.says("Churn ignores trials."), sensitivity="restricted")
    run_jobs()
    cast.author.says("Attrition counts every cancelled account.")
    run_jobs()
    assert (Verdict.objects.count(), providers.asked) == (1, [])


def test_sweep_spends_no_budget_on_a_restricted_pair_that_is_judged(providers, cast):
    providers.use(candidates={"sweep_budget": 1, "floor": 0.7})
    secret, _ = cast.approved(SIXTY), cast.approved("Lorries load at dawn.")
    run_jobs()
    limit(secret, sensitivity="restricted")
    cast.colleague.says(TWENTY)
    run_jobs()
    queue.enqueue("sweep", lane=Lane.BACKFILL)
    run_jobs(through_waits=True)
    [asked] = providers.asked
    assert (asked.in_batch, asked.holds("Lorries"), asked.holds("60 days")) == (True, True, False)
    assert Job.objects.get(name="judge_pairs").counts["judged"] == 1
