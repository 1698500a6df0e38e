import threading

import pytest
from django.db import connection

from foundation.errors import Conflict
from memory.models import AuditEntry, Relation
from tests.support.cast import Cast, Person, flag, refresh


def batch(person, action, *items, **more):
    return person.post("admin/batch", action=action, item_ids=[str(item.pk) for item in items], **more)


def test_approving_serves_the_item_and_adds_the_bonus(cast):
    item = cast.author.says("Samples ship free.", detection_type="confirmation")
    assert batch(cast.admin, "approve", item).status_code == 200
    [served] = cast.outsider.get().json()["items"]
    assert (served["status"], served["confidence"]) == ("approved", 0.8)


def test_mandate_adds_the_admins_evidence_and_revoking_ends_it(cast):
    item = cast.author.says("Samples ship free.", detection_type="confirmation")
    batch(cast.admin, "mandate", item)
    evidence = cast.outsider.get(f"{item.pk}/provenance").json()["evidence"]
    assert [row["source_type"] for row in evidence] == ["user_verification", "admin_mandate"]
    assert cast.outsider.get(f"{item.pk}").json()["confidence"] == 1.0

    batch(cast.admin, "revoke", item)
    assert cast.outsider.listed() + cast.outsider.listed(search="samples") == []
    assert cast.outsider.get(f"{item.pk}").json()["status"] == "revoked"


def test_rejection_closes_pairs_and_tells_the_contributor_why(cast):
    item, rival = cast.author.says("Samples ship free."), cast.colleague.says("Samples cost 5 EUR.")
    flag("contradiction", item, rival)
    batch(cast.admin, "reject", item, reason="Not since May")

    assert not Relation.objects.open().exists()
    assert cast.author.get(f"{item.pk}/provenance").json()["history"][0]["reason"] == "Not since May"
    assert cast.outsider.get(f"{item.pk}").status_code == 404


def test_batch_is_one_entry_and_all_or_nothing(cast):
    items = [cast.author.says(f"Fact {number}.") for number in range(3)]
    batch(cast.admin, "reject", items[0])

    refused = batch(cast.admin, "approve", *items)
    assert refused.status_code == 409
    assert cast.admin.email in refused.json()["detail"]
    assert cast.outsider.listed() == []
    batch(cast.admin, "approve", *items[1:])
    assert [len(line["item_ids"]) for line in cast.admin.get("admin/audit").json()["items"]] == [2, 1]


def test_decision_on_an_outdated_revision_is_refused(cast):
    item = cast.author.says("Samples ship free.")
    cast.author.patch(f"{item.pk}", content="Everything ships free.")
    assert batch(cast.admin, "approve", item, revisions={str(item.pk): 1}).status_code == 409
    assert batch(cast.admin, "approve", item, revisions={str(item.pk): 2}).status_code == 200


def test_reviewer_decides_only_in_their_domains(cast):
    reviewer = cast.reviewer("finance")
    own, hidden = cast.author.says("Own.", domain="finance"), cast.author.says("Hidden.")
    served = cast.approved("Served.")
    flag("duplicate", own, served)

    assert reviewer.listed("admin/pending") == ["Own."]
    assert reviewer.get("admin/duplicate-candidates").json()["count"] == 0
    assert reviewer.get("admin/audit").json()["count"] == 0
    assert [batch(reviewer, "mandate", item).status_code for item in (own, hidden, served)] == [200, 404, 403]


@pytest.mark.django_db(transaction=True)
def test_of_two_admins_at_once_one_wins_and_the_other_is_told():
    cast, second = Cast(), Person("second", admin=True)
    item, start, refusals = cast.author.says("Samples ship free."), threading.Barrier(2), []

    def decide(person, action):
        start.wait()
        try:
            person.decides(action, item)
        except Conflict as conflict:
            refusals.append(str(conflict))
        finally:
            connection.close()

    threads = [threading.Thread(target=decide, args=a) for a in ((cast.admin, "approve"), (second, "reject"))]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    refresh(item)
    [refusal], winner = refusals, AuditEntry.objects.get()
    assert item.status == {"approve": "approved", "reject": "rejected"}[winner.action]
    assert winner.actor.email in refusal
