"""From a file to items, with the shipped local models."""

from datetime import UTC, datetime

from detector import intake
from memory.models import Item, Relation
from tests.support.cast import run_jobs
from tests.support.claude_code import correcting, write_session

CHURN = "No, we count churn only after 45 days without a paid invoice."


def ingest(person, path):
    report = intake.take_file(path, user=person.user)
    run_jobs()
    return report


def test_correction_becomes_a_pending_item_with_its_quote(cast, tmp_path):
    said_at = datetime(2024, 3, 3, 9, 30, tzinfo=UTC)
    ingest(cast.author, write_session(tmp_path / "a.jsonl", *correcting(CHURN), said_at=said_at))

    [item] = cast.admin.get("admin/pending").json()["items"]
    assert (item["status"], item["detection_type"], item["confidence"]) == ("pending", "correction", 0.9)
    assert item["entities"] == ["metric.churn"]
    [evidence] = cast.admin.get(f"{item['id']}/provenance").json()["evidence"]
    assert "45 days" in evidence["user_quote"]
    assert evidence["user_quote"] in CHURN
    assert evidence["said_at"] == "2024-03-03T09:30:00Z"
    assert Item.objects.get().is_checked


def test_second_person_saying_the_same_raises_confidence(cast, tmp_path):
    ingest(cast.author, write_session(tmp_path / "a.jsonl", *correcting(CHURN)))
    ingest(cast.colleague, write_session(tmp_path / "b.jsonl", *correcting(CHURN)))

    item = Item.objects.get()
    assert (item.confidence, item.evidence_count) == (0.95, 2)


def test_two_people_who_disagree_give_a_contradiction(cast, tmp_path):
    ingest(cast.author, write_session(tmp_path / "a.jsonl", *correcting(CHURN)))
    ingest(cast.colleague, write_session(tmp_path / "b.jsonl", *correcting(CHURN.replace("45", "120"))))

    pair = Relation.objects.get()
    assert pair.kind == "contradiction"
    assert (pair.item_a.source_user, pair.item_b.source_user) == (cast.author.user, cast.colleague.user)

    cast.admin.post(f"admin/contradictions/{pair.pk}/resolve", resolution="kept_b")
    [answer] = cast.outsider.listed(search="when does a customer count as lost?")
    assert "120 days" in answer
