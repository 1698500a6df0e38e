from datetime import timedelta

import pytest
from django.db.models import F

from corpmem import celery
from foundation.jobs.models import Job
from governance.actions import pairs, undo
from governance.calibration import rates
from governance.calibration.posterior import Posterior
from memory import bases, upkeep
from memory.actions import personal
from memory.models import AuditEntry, LearntBase
from tests.support.cast import flag, limit, refresh, run_jobs

CORRECTION = "user_verification.correction"
ON = {"update_bases": True, "min_decisions": 3, "max_step": 0.05, "max_shift": 0.12}


def measured(kind=CORRECTION):
    return next(each for each in rates.measure() if each.kind == kind)


def decided(cast, action, count=3, *, sampled=True, **fields):
    items = [cast.author.says(f"Kiln {n} ({action}, {sampled}, {fields}).", **fields) for n in range(count)]
    for item in items:
        limit(item, is_sampled=sampled)
    cast.admin.decides(action, *items)
    return items


def two_wordings(cast, kind, resolution, **fields):
    pair = flag(
        kind, cast.author.says("The kiln runs on Fridays."), cast.colleague.says("We fire on Friday.")
    )
    return pairs.resolve_pair(
        actor=cast.admin.user, kind=kind, pair_id=pair.pk, resolution=resolution, **fields
    )


def work():
    """Only the jobs of calibration: the others would load models."""
    Job.objects.exclude(name__in=["calibrate", "recount_items"]).delete()
    run_jobs()
    assert not Job.objects.exclude(status="done").exists()


def sweep():
    celery.nightly()
    work()
    return bases.rules().base[CORRECTION]


def next_night():
    LearntBase.objects.update(moved_at=F("moved_at") - timedelta(days=1))
    return sweep()


def test_each_kind_is_counted_apart_and_so_is_the_sample(cast):
    decided(cast, "approve", 2, sampled=False)
    decided(cast, "mandate", 1)
    decided(cast, "reject", 2)
    decided(cast, "reject", 1, source_type="session_transcript", sampled=False)
    cast.author.says("Still waiting.")

    assert (measured().overall, measured().sample) == (Posterior(3, 2), Posterior(1, 2))
    assert measured("session_transcript").overall == Posterior(0, 1)
    assert measured("user_verification.confirmation").overall == Posterior(0, 0)


def test_only_standing_decisions_count(cast):
    slip = cast.admin.decides("approve", cast.author.says("Approved by a slip."))
    undo.undo(actor=cast.admin.user, entry_id=slip.pk)
    cast.admin.decides("reopen", *decided(cast, "reject", 1))
    assert measured().overall == Posterior(0, 0)


def test_an_approval_counts_after_the_item_is_retired(cast):
    cast.admin.decides("revoke", *decided(cast, "approve", 1))
    assert measured().overall == Posterior(1, 0)


def test_an_item_leaves_the_count_when_it_becomes_personal(cast):
    item, _ = decided(cast, "approve", 2)
    personal.set_personal(actor=cast.author.user, item_id=item.pk, is_personal=True)
    assert measured().overall == Posterior(1, 0)


@pytest.mark.parametrize(
    ("kind", "resolution", "counted"),
    [
        ("duplicate", "kept_b", Posterior(1, 0)),
        ("duplicate", "merged", Posterior(0, 0)),
        ("contradiction", "kept_b", Posterior(1, 1)),
        ("contradiction", "merged", Posterior(0, 0)),
        ("contradiction", "both_valid", Posterior(0, 0)),
    ],
)
def test_of_a_pair_only_the_loser_of_a_contradiction_is_a_rejection(cast, kind, resolution, counted):
    entry = two_wordings(cast, kind, resolution, title="Firing", content="Firing day is Friday.")
    assert measured().overall == counted
    undo.undo(actor=cast.admin.user, entry_id=entry.pk)
    assert measured().overall == Posterior(0, 0)


def test_bases_stay_as_configured_unless_the_flag_is_set(cast, configure):
    configure(calibration={"min_decisions": 3})
    decided(cast, "reject")
    assert measured().target < 0.9
    assert sweep() == 0.9
    assert not LearntBase.objects.exists()


def test_a_base_waits_for_enough_decisions_in_the_sample(cast, configure):
    configure(calibration=ON)
    decided(cast, "reject", 2)
    decided(cast, "reject", 4, sampled=False)
    assert sweep() == 0.9


def test_a_base_moves_one_step_a_night_and_only_so_far(cast, configure):
    configure(calibration=ON)
    decided(cast, "reject")
    assert [sweep(), sweep(), next_night(), next_night(), next_night()] == [0.85, 0.85, 0.8, 0.78, 0.78]
    assert AuditEntry.objects.filter(action="move_bases").count() == 3


def test_a_move_is_audited_and_reaches_stored_confidence(cast, configure):
    configure(calibration=ON)
    decided(cast, "reject")
    waiting = cast.author.says("The kiln runs on Fridays.")
    work()
    sweep()

    refresh(waiting)
    assert waiting.confidence == cast.author.says("Glaze dries overnight.").confidence == 0.85
    line = cast.admin.get("admin/audit").json()["items"][0]
    assert (line["action"], line["actor"], line["can_undo"]) == ("move_bases", "Calibration", False)
    assert line["details"] == {CORRECTION: {"before": 0.9, "after": 0.85}}


def test_a_base_walks_back_when_its_decisions_are_taken_back(cast, configure):
    configure(calibration=ON)
    items = decided(cast, "reject")
    assert [sweep(), next_night()] == [0.85, 0.8]
    cast.admin.decides("reopen", *items)
    assert [next_night(), next_night(), next_night()] == [0.85, 0.9, 0.9]


@pytest.mark.parametrize(
    ("settings", "base"),
    [
        ({"calibration": ON | {"update_bases": False}}, 0.9),
        ({"calibration": ON | {"max_shift": 0.01}}, 0.89),
        ({"calibration": ON, "confidence": {"base": {CORRECTION: 0.7}}}, 0.7),
    ],
)
def test_instance_yaml_has_the_last_word(cast, configure, settings, base):
    configure(calibration=ON)
    item = decided(cast, "reject")[0]
    assert sweep() == 0.85

    configure(**settings)
    assert bases.rules().base[CORRECTION] == base
    upkeep.apply_config()
    work()
    refresh(item)
    assert item.confidence == base
    assert AuditEntry.objects.get(action="reset_bases").details == {
        CORRECTION: {"before": 0.85, "after": base}
    }

    configure(calibration=ON)
    assert bases.rules().base[CORRECTION] != 0.85


def test_the_lowest_base_hides_nothing(cast, configure):
    configure(calibration=ON | {"max_step": 1, "max_shift": 1})
    cast.approved("The kiln runs on Fridays.")
    waiting = cast.author.says("Glaze dries overnight.")
    bases.step_towards({CORRECTION: 0})
    upkeep.apply_config()
    work()

    refresh(waiting)
    assert waiting.confidence == 0
    assert cast.admin.listed("admin/pending") == ["Glaze dries overnight."]
    assert cast.outsider.listed() == ["The kiln runs on Fridays."]
