from datetime import UTC, datetime, timedelta

import pytest

from foundation.errors import Conflict
from governance.actions import pairs
from memory.models import Item, Relation
from tests.support.cast import flag, limit, refresh, run_jobs

OLD, NEW = "Claims are paid within 14 days.", "Claims are paid within 41 days."
JANUARY, JUNE = datetime(2025, 1, 10, tzinfo=UTC), datetime(2025, 6, 10, tzinfo=UTC)


def resolve(cast, pair, resolution, **more):
    route = "contradictions" if pair.kind == "contradiction" else "duplicate-candidates"
    response = cast.admin.post(f"admin/{route}/{pair.pk}/resolve", resolution=resolution, **more)
    refresh(pair.item_a, pair.item_b)
    return response


def test_served_loser_holds_until_the_winner_was_said(cast):
    old, new = cast.approved(OLD, said_at=JANUARY), cast.colleague.says(NEW, said_at=JUNE)
    [listed] = (flag("contradiction", old, new) and cast.admin.get("admin/contradictions").json())["items"]
    assert (listed["severity"], listed["suggested_resolution"]) == ("medium", "kept_b")
    resolve(cast, Relation.objects.get(), "kept_b")

    [served] = cast.outsider.get().json()["items"]
    assert (served["content"], served["evidence_count"], served["supersedes"]) == (NEW, 1, str(old.pk))
    assert cast.outsider.listed(as_of="2025-06-09T23:59:59Z") == [OLD]
    assert cast.outsider.listed(as_of="2025-06-10") == [NEW]


def test_loser_that_was_never_served_held_on_no_date(cast):
    old, new = cast.author.says(OLD, said_at=JANUARY), cast.colleague.says(NEW, said_at=JUNE)
    resolve(cast, flag("contradiction", old, new), "kept_b")

    assert (old.status, new.status) == ("superseded", "approved")
    assert cast.outsider.listed(as_of="2025-01-10") + cast.outsider.listed(as_of="2025-03-01") == []
    assert cast.author.email not in cast.outsider.get(f"{old.pk}").content.decode()


def test_loser_is_served_until_a_winner_that_starts_later_does(cast):
    old, new = cast.approved(OLD, said_at=JANUARY), cast.colleague.says(NEW)
    starts = datetime.now(UTC) + timedelta(days=10)
    limit(new, valid_from=starts)
    resolve(cast, flag("contradiction", old, new), "kept_b")
    assert (cast.outsider.listed(), cast.outsider.listed(as_of=starts.isoformat())) == ([OLD], [NEW])


def test_loser_that_is_still_served_can_be_revoked(cast):
    old, new = cast.approved(OLD, said_at=JANUARY), cast.colleague.says(NEW)
    limit(new, valid_from=datetime.now(UTC) + timedelta(days=10))
    resolve(cast, flag("contradiction", old, new), "kept_b")
    cast.admin.decides("revoke", old)
    assert cast.outsider.listed() == []


def test_merged_item_ends_when_both_would_have(cast):
    a, b = cast.author.says(OLD, said_at=JANUARY), cast.colleague.says(NEW, said_at=JANUARY)
    limit(a, valid_until=JUNE), limit(b, valid_until=JUNE)
    resolve(cast, flag("duplicate", a, b), "merged", title="T", content="Merged.")
    assert (cast.outsider.listed(), cast.outsider.listed(as_of="2025-03-01")) == ([], ["Merged."])


def test_duplicates_pool_evidence_under_the_stricter_limits(cast):
    kept = cast.author.says("One.", detection_type="confirmation", said_at=JUNE)
    other = cast.colleague.says("Other.", detection_type="confirmation", said_at=JANUARY)
    limit(kept, audience=["finance", "legal"])
    limit(other, audience=["finance"], sensitivity="restricted")
    resolve(cast, flag("duplicate", other, kept), "kept_b")

    assert (kept.evidence_count, kept.confidence, kept.valid_from) == (2, 0.85, JANUARY)
    assert (kept.audience, kept.sensitivity) == (["finance"], "restricted")
    assert other.evidence.count() == 1


def test_duplicates_without_a_common_audience_are_not_pooled(cast):
    a, b = cast.author.says("One."), cast.colleague.says("Other.")
    limit(a, audience=["legal"])
    limit(b, audience=["finance"])
    assert resolve(cast, flag("duplicate", a, b), "kept_a").status_code == 400
    assert (a.status, b.status, Relation.objects.get().status) == ("pending", "pending", "open")


def test_mandate_survives_pooling(cast):
    mandatory, better = cast.author.says("One."), cast.colleague.says("Other.")
    cast.admin.decides("mandate", mandatory)
    resolve(cast, flag("duplicate", mandatory, better), "kept_b")
    assert better.status == "mandatory"


@pytest.mark.parametrize("kind", ["duplicate", "contradiction"])
def test_merging_serves_the_new_words_with_both_quotes(cast, kind):
    pair = flag(kind, cast.approved(OLD), cast.colleague.says(NEW))
    assert list(resolve(cast, pair, "merged", title="Claims").json()) == ["content"]

    resolve(cast, pair, "merged", title="Claims", content="Small claims take 14 days, large ones 41.")
    [served] = cast.outsider.get().json()["items"]
    assert (served["content"], served["evidence_count"]) == ("Small claims take 14 days, large ones 41.", 2)


def test_resolved_pair_returns_only_when_its_text_changes(cast):
    old, new = cast.approved(OLD), cast.colleague.says(NEW)
    run_jobs()
    pair = Relation.objects.get()
    resolve(cast, pair, "both_valid")
    assert resolve(cast, pair, "kept_a").status_code == 409

    cast.admin.patch(f"{new.pk}", domain="finance", title="Paying claims")
    run_jobs()
    assert not Relation.objects.open().exists()
    cast.admin.patch(f"{old.pk}", content=OLD.replace("14", "15"))
    run_jobs()
    assert Relation.objects.open().count() == 1


def test_retiring_closes_the_losers_other_pairs(cast):
    a, b, c = (cast.author.says(f"Wording {name}.") for name in "abc")
    other = flag("contradiction", b, c)
    resolve(cast, flag("duplicate", a, b), "kept_a")
    assert resolve(cast, other, "kept_a").status_code == 409


def test_several_wordings_are_settled_as_one_group(cast):
    a, b, c = (
        cast.author.says("Wording a."),
        cast.colleague.says("Wording b."),
        cast.outsider.says("Wording c."),
    )
    flag("duplicate", a, b), flag("duplicate", b, c)
    page = cast.admin.browser.get("/review?tab=duplicates")
    assert (len(page.context["rows"]), len(page.context["sides"])) == (1, 3)

    pairs.resolve_group(actor=cast.admin.user, kept_id=c.pk, other_ids=[a.pk, b.pk])
    assert list(Item.objects.served().values_list("content", "people_count")) == [("Wording c.", 3)]
    assert not Relation.objects.open().exists()


def test_group_with_a_contradiction_inside_is_not_pooled(cast):
    a, b, c = (cast.author.says(f"Wording {name}.") for name in "abc")
    flag("duplicate", a, b), flag("duplicate", b, c), flag("contradiction", a, c)
    with pytest.raises(Conflict, match="contradicting"):
        pairs.resolve_group(actor=cast.admin.user, kept_id=b.pk, other_ids=[a.pk, c.pk])
