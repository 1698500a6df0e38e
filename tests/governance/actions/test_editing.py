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


def test_switching_the_scope_closes_only_the_pairs_that_lose_their_point(cast):
    item = cast.author.says("We deploy on Mondays.")
    company = flag("contradiction", item, cast.approved("We deploy on Fridays."))
    flag("contradiction", item, cast.approved("We never deploy.", domain="engineering", project="search"))
    cast.admin.patch(f"{item.pk}", project="billing")
    assert list(Relation.objects.open()) == [company]


def test_narrowing_an_item_narrows_the_wordings_pooled_into_it(cast):
    kept, pooled = cast.approved("One."), cast.colleague.says("Other.")
    cast.admin.post(
        f"admin/duplicate-candidates/{flag('duplicate', kept, pooled).pk}/resolve", resolution="kept_a"
    )
    cast.author.user.groups.create(name="legal")
    cast.admin.patch(f"{kept.pk}", audience=["legal"])
    assert cast.outsider.listed(status="all") == []


def test_edit_is_not_undone_once_someone_has_stated_the_new_words(cast):
    item = cast.approved("Returns take 14 days.")
    cast.admin.patch(f"{item.pk}", content="Returns take 41 days.")
    cast.colleague.says("Returns take 41 days.")
    assert cast.admin.post(f"admin/audit/{AuditEntry.objects.get(action='edit').pk}/undo").status_code == 409


def test_reviewer_can_hand_an_item_to_another_domain(cast):
    item = cast.author.says("Own.", domain="finance")
    assert cast.reviewer("finance").patch(f"{item.pk}", domain="data").status_code == 204


def test_other_contributors_are_not_told_who_edited_before_approval(cast):
    item = cast.author.says("Own.")
    cast.author.patch(f"{item.pk}", content="Shared.")
    cast.colleague.says("Shared.")
    histories = [
        person.get(f"{item.pk}/provenance").json()["history"] for person in (cast.author, cast.colleague)
    ]
    assert list(map(len, histories)) == [1, 0]
