from datetime import UTC, datetime, timedelta

from tests.support.cast import limit


def contents(person, **query):
    bundle = person.get("bundle", **query).json()
    return [[item["content"] for item in bundle[part]] for part in ("mandatory", "approved")], bundle[
        "left_out"
    ]


def test_holds_only_what_is_served_and_may_leave_the_server(cast):
    cast.approved("Company-wide.")
    cast.approved("In billing.", domain="engineering", project="billing")
    cast.approved("In search.", domain="engineering", project="search")
    cast.author.says("Pending.")
    cast.admin.decides("revoke", cast.approved("Revoked."))
    limit(cast.approved("Restricted."), sensitivity="restricted")
    limit(cast.approved("For others."), audience=["legal"])
    cast.author.post(f"{cast.approved('Personal.').pk}/personal", is_personal=True)
    last_year = datetime.now(UTC) - timedelta(days=365)
    limit(cast.approved("Expired.", said_at=last_year), valid_until=last_year + timedelta(days=1))

    for person in (cast.admin, cast.author, cast.outsider):
        assert contents(person) == ([[], ["Company-wide."]], 0)
        assert contents(person, project="billing") == ([[], ["In billing.", "Company-wide."]], 0)


def test_shareable_bundle_has_no_audience_limited_item(cast):
    cast.colleague.user.groups.create(name="legal")
    limit(cast.approved("For legal."), audience=["legal"])
    assert contents(cast.colleague) == ([[], ["For legal."]], 0)
    assert contents(cast.colleague, shareable="true") == ([[], []], 0)


def test_mandates_always_fit_and_then_the_best_that_do(cast):
    cast.admin.decides("mandate", cast.author.says("A rule."))
    cast.approved("Long. " + "word " * 200)
    cast.approved("Weaker.", detection_type="confirmation")
    cast.approved("Stronger.")

    assert contents(cast.outsider, token_budget=0) == ([["A rule."], []], 3)
    assert contents(cast.outsider, token_budget=18) == ([["A rule."], ["Stronger."]], 2)
    assert contents(cast.outsider, token_budget=100) == ([["A rule."], ["Stronger.", "Weaker."]], 1)


def test_etag_changes_when_the_bundle_does(cast):
    item = cast.approved("Served.")

    def poll(etag):
        return cast.outsider.api.get("/api/memory/bundle", headers={"If-None-Match": etag})

    etag = poll("")["ETag"]
    cast.author.says("Only pending.")
    assert poll(etag).status_code == 304
    cast.admin.patch(f"{item.pk}", content="Reworded.")
    assert poll(etag).status_code == 200
    etag = poll("")["ETag"]
    cast.admin.decides("revoke", item)
    assert poll(etag).json()["approved"] == []
