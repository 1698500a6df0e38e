import pytest
from django.core import serializers

from corpmem import celery
from detector.suggestions import mining, nightly
from foundation.jobs.models import Job
from governance.actions import editing, entities
from memory import changes
from memory.actions import erasing, personal
from memory.models import AuditEntry, DismissedSuggestion, Entity, EntitySuggestion, SuggestionSupport
from tests.support.cast import run_jobs

ABOUT_HERON = ["Leads live in Heron.", "We pay for Heron yearly.", "Exports from Heron are slow."]


@pytest.fixture
def items(cast):
    return [cast.author.says(text) for text in ABOUT_HERON]


def terms():
    return sorted(EntitySuggestion.objects.values_list("term", flat=True))


def flag_personal(cast, item):
    personal.set_personal(actor=cast.author.user, item_id=item.pk, is_personal=True)


def reword(cast, item):
    editing.edit_item(actor=cast.author.user, item_id=item.pk, fields={"content": "Leads live on paper."})


def erase(cast, item):
    with changes.deciding(AuditEntry.Action.FORGET, actor=cast.author.user) as decision:
        erasing.erase_evidence(decision, item.evidence.all())


def test_the_night_suggests_once_and_an_admin_accepts(cast, items):
    celery.nightly()
    Job.objects.exclude(name="suggest_entities").delete()
    run_jobs()
    assert nightly.suggest_entities() == {"items_read": 3, "suggested": 0}
    assert b"Leads live in <mark>Heron</mark>" in cast.admin.browser.get("/entities/suggestions").content

    route = f"/entities/suggestions/{EntitySuggestion.objects.get().pk}/entity"
    cast.admin.browser.post(route, {"canonical": "Heron", "kind": "system"})
    run_jobs()

    assert Entity.objects.get(pk="system.heron").items.count() == 3
    assert terms() == []
    assert "The new entity “Heron”" in cast.admin.browser.get("/admin/audit").content.decode()


def test_an_accepted_alias_joins_its_entity(cast):
    cast.author.says("Revenues are booked in euros.")
    nightly.suggest_entities()

    cast.admin.browser.post(f"/entities/suggestions/{EntitySuggestion.objects.get().pk}/alias")

    assert Entity.objects.get(pk="metric.revenue").aliases == ["revenues"]
    assert (
        "“revenues” as another name for “revenue”" in cast.admin.browser.get("/admin/audit").content.decode()
    )


def test_a_dismissed_term_stays_away_and_only_its_digest_is_kept(cast, items):
    nightly.suggest_entities()

    cast.admin.browser.post(f"/entities/suggestions/{EntitySuggestion.objects.get().pk}/dismiss")
    nightly.suggest_entities()

    assert terms() == []
    kept = serializers.serialize("json", [DismissedSuggestion.objects.get(), AuditEntry.objects.get()])
    assert "heron" not in kept.lower()


@pytest.mark.parametrize("take_back", [flag_personal, reword, erase])
def test_a_suggestion_goes_with_the_words_that_gave_it(cast, items, take_back):
    nightly.suggest_entities()
    assert terms() == ["Heron"]

    take_back(cast, items[0])

    assert terms() == []
    assert not SuggestionSupport.objects.exists()
    assert nightly.suggest_entities()["suggested"] == 0


@pytest.mark.parametrize("take_back", [flag_personal, reword, erase])
def test_words_taken_back_during_the_night_are_not_stored(cast, items, take_back, monkeypatch):
    propose = mining.propose

    def interrupted(*arguments):
        take_back(cast, items[0])
        return propose(*arguments)

    monkeypatch.setattr(mining, "propose", interrupted)

    assert nightly.suggest_entities() == {"items_read": 3, "suggested": 0}


def test_a_rejection_hides_it_at_once_and_the_night_deletes_it(cast, items):
    nightly.suggest_entities()

    cast.admin.decides("reject", items[0], reason="Wrong")

    assert b"Heron" not in cast.admin.browser.get("/entities/suggestions").content
    nightly.suggest_entities()
    assert terms() == []


def test_a_term_that_an_admin_adds_by_hand_is_no_longer_suggested(cast, items):
    nightly.suggest_entities()

    entities.add_entity(actor=cast.admin.user, canonical="heron", kind="system")

    assert terms() == []


def test_a_night_reads_few_items_and_only_those_with_few_entities(cast, items, configure):
    cast.author.says("Revenues are booked in euros.")
    cast.author.says("Churn lowers MRR.")

    configure(suggestions={"max_open": 1})
    assert nightly.suggest_entities() == {"items_read": 4, "suggested": 1}
    configure(suggestions={"items_per_night": 2})
    assert nightly.suggest_entities()["items_read"] == 2
