import pytest

from memory.models import AuditEntry, Item
from tests.support.cast import flag
from tests.support.state import knowledge


def newest(cast):
    return cast.admin.get("admin/audit").json()["items"][0]["id"]


def undo(cast, entry_id):
    return cast.admin.post(f"admin/audit/{entry_id}/undo")


@pytest.fixture
def scene(cast):
    served, rival, twin = (
        cast.approved("Churn is 5%."),
        cast.colleague.says("It is 7%."),
        cast.outsider.says("5%."),
    )
    ids = {"served": served, "rival": rival, "twin": twin}
    ids |= {
        "contradiction": flag("contradiction", served, rival),
        "duplicate": flag("duplicate", served, twin),
    }
    return {name: str(row.pk) for name, row in ids.items()}


MERGED = {"resolution": "merged", "title": "Both", "content": "Revenue is both."}
DECISIONS = [
    *(
        ("admin/batch", {"action": action, "item_ids": ["rival", "twin"]})
        for action in ("approve", "reject", "mandate")
    ),
    *(
        ("admin/batch", {"action": action, "item_ids": ["served"]})
        for action in ("mandate", "revoke", "renew")
    ),
    *(
        ("admin/contradictions/{contradiction}/resolve", {"resolution": r})
        for r in ("kept_a", "kept_b", "both_valid")
    ),
    *(
        ("admin/duplicate-candidates/{duplicate}/resolve", {"resolution": r})
        for r in ("kept_a", "kept_b", "different")
    ),
    ("admin/contradictions/{contradiction}/resolve", MERGED),
    ("admin/duplicate-candidates/{duplicate}/resolve", MERGED),
    ("{served}", {"content": "Revenue is 5%.", "title": "Revenue", "domain": "data"}),
    ("{served}", {"project": "billing", "sensitivity": "restricted", "valid_until": "2999-01-01"}),
]


@pytest.mark.parametrize(("route", "body"), DECISIONS)
def test_each_decision_is_undone_exactly(cast, scene, route, body):
    before, entries = knowledge(), AuditEntry.objects.count()
    if "item_ids" in body:
        body = body | {"item_ids": [scene[name] for name in body["item_ids"]]}
    send = cast.admin.post if route.startswith("admin") else cast.admin.patch
    assert send(route.format(**scene), **body).status_code == 200
    assert knowledge() != before
    assert AuditEntry.objects.count() == entries + 1

    entry_id = newest(cast)
    assert undo(cast, entry_id).status_code == 200
    assert knowledge() == before
    assert undo(cast, entry_id).status_code == 409


def test_undo_refuses_while_a_later_decision_builds_on_it(cast):
    item = cast.author.says("Samples ship free.")
    approval, mandate = cast.admin.decides("approve", item), cast.admin.decides("mandate", item)

    refusal = undo(cast, approval.pk)
    assert refusal.status_code == 409
    assert f"{cast.admin.email} mandated" in refusal.json()["detail"]
    assert [undo(cast, entry.pk).status_code for entry in (mandate, approval)] == [200, 200]
    assert Item.objects.get().status == "pending"


def test_evidence_that_came_since_survives_an_undo(cast):
    item = cast.author.says("Samples ship free.")
    approval = cast.admin.decides("mandate", item)
    cast.colleague.says("Samples ship free.")
    undo(cast, approval.pk)
    assert list(Item.objects.values_list("status", "confidence", "evidence_count")) == [("pending", 0.95, 2)]


def test_merged_item_with_new_evidence_is_not_deleted(cast, scene):
    cast.admin.post(f"admin/duplicate-candidates/{scene['duplicate']}/resolve", **MERGED)
    cast.colleague.says(MERGED["content"])
    assert "new evidence" in undo(cast, newest(cast)).json()["detail"]


@pytest.mark.parametrize("shared_again", [False, True])
def test_undo_never_crosses_a_flag(cast, shared_again):
    item = cast.author.says("Samples ship free.")
    approval = cast.admin.decides("approve", item)
    cast.author.post(f"{item.pk}/personal", is_personal=True)
    flagging = newest(cast)
    if shared_again:
        cast.author.post(f"{item.pk}/personal", is_personal=False)
    assert [undo(cast, entry_id).status_code for entry_id in (approval.pk, flagging)] == [409, 409]
