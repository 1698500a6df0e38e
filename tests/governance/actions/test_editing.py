from memory.models import AuditEntry, Relation
from tests.support.cast import flag, refresh, run_jobs


def test_edit_keeps_the_earlier_words_and_the_quote(cast):
    item = cast.approved("Revenue is booked on dispatch.")
    edited = cast.admin.patch(f"{item.pk}", content="Churn is booked on dispatch.", title="Booking").json()

    assert (edited["revision"], edited["entities"]) == (2, ["metric.churn"])
    assert [version.content.split()[0] for version in item.versions.order_by("revision")] == [
        "Revenue",
        "Churn",
    ]
    assert item.evidence.get().user_quote == "Revenue is booked on dispatch."


def test_edited_item_is_embedded_and_judged_again(cast):
    cast.approved("Claims are paid within 14 days.")
    item = cast.author.says("The canteen opens at noon.")
    run_jobs()
    assert not Relation.objects.exists()

    cast.admin.patch(f"{item.pk}", title="Claims", content="Claims are paid within 41 days.")
    run_jobs()
    assert Relation.objects.get().kind == "contradiction"


def test_edit_closes_the_pairs_of_the_old_words(cast):
    item = cast.author.says("Claims are paid within 41 days.")
    flag("contradiction", cast.approved("Claims are paid within 14 days."), item)
    cast.admin.patch(f"{item.pk}", content="The canteen opens at noon.")
    run_jobs()
    assert not Relation.objects.open().exists()


def test_contributor_edits_only_what_is_pending_and_theirs_alone(cast):
    own, shared, approved = cast.author.says("Own."), cast.author.says("Shared."), cast.approved("Approved.")
    cast.colleague.says("Shared.")
    statuses = [cast.author.patch(f"{item.pk}", title="New").status_code for item in (own, shared, approved)]
    assert statuses == [200, 403, 403]
    assert cast.author.patch(f"{own.pk}", sensitivity="restricted").status_code == 403


def test_request_cannot_change_the_owner_status_or_confidence(cast):
    item = cast.author.says("Own.")
    cast.author.patch(f"{item.pk}", source_user=cast.outsider.email, status="approved", confidence=1)
    refresh(item)
    assert (item.source_user, item.status, item.confidence) == (cast.author.user, "pending", 0.9)
    assert not AuditEntry.objects.exists()


def test_edit_into_the_words_of_another_pending_item_is_refused(cast):
    cast.colleague.says("Taken.")
    item = cast.author.says("Free.")
    assert cast.admin.patch(f"{item.pk}", content="taken.").status_code == 409
    refresh(item)
    assert item.content == "Free."
