"""Curation, through the pages that an admin uses."""

import html

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from foundation.errors import Forbidden
from foundation.jobs.models import Job
from governance.actions import entities, pairs, undo
from memory.entities import suggestions
from memory.models import AuditEntry, Entity, EntitySuggestion
from tests.support.cast import flag, limit, run_jobs

CHURN = {"canonical": "churn", "kind": "metric", "aliases": "attrition\r\ncustomer loss\r\n"}


def post(person, route, **fields):
    return person.browser.post(f"/entities/{route}", fields)


def words(response):
    return " ".join(html.unescape(strip_tags(response.content.decode())).split())


def resolve_again():
    Job.objects.exclude(name="resolve_entities").delete()
    run_jobs()


def definition_of_churn(person):
    return next(row for row in person.get("entities").json()["items"] if row["id"] == "metric.churn")[
        "definition_id"
    ]


def test_a_new_entity_finds_the_items_that_were_there_before(cast):
    item = cast.approved("The renderer is written in C#.")

    address = post(cast.admin, "new", canonical=" C# ", kind="Language", aliases="csharp\n\nCSharp").url
    resolve_again()

    assert cast.outsider.listed(entity="language.c#") == [item.content]
    assert item.content in words(cast.outsider.browser.get(address))
    assert f'href="{address}"' in cast.outsider.browser.get(f"/items/{item.pk}").content.decode()
    assert "added an entity “C#”, also called “csharp”" in words(cast.admin.browser.get("/admin/audit"))


@pytest.mark.parametrize(
    ("route", "fields", "status", "cause"),
    [
        (
            "new",
            CHURN | {"canonical": "loss"},
            400,
            "“attrition” is already a name of “churn” (metric.churn)",
        ),
        ("new", {"canonical": "?!", "kind": "metric"}, 400, "needs a letter or a digit"),
        ("new", {"canonical": "x" * 101, "kind": "metric"}, 400, "100 is the most"),
        ("new", {"canonical": "x", "kind": "metric", "parent_id": "no.such"}, 400, "no entity no.such"),
        (
            "metric.revenue/edit",
            {"canonical": "revenue", "kind": "m", "parent_id": "metric.mrr"},
            400,
            "circle",
        ),
        ("metric.churn/edit", CHURN | {"parent_id": "metric.churn"}, 400, "circle"),
        ("metric.churn/edit", CHURN | {"aliases": "Code churn"}, 400, "Unblock it first"),
        ("metric.churn/edit", CHURN | {"seen": "2020-01-01T00:00:00Z"}, 409, "changed since"),
        ("metric.churn/merge", {"into_id": "metric.churn"}, 400, "into itself"),
        ("metric.churn/block", {"term": "butter"}, 400, "would change nothing"),
        ("metric.churn/block", {"term": "Attrition"}, 400, "is a name of this entity"),
        ("metric.churn/pin", {"item_id": "nonsense"}, 404, ""),
        ("no.%00such/remove", {}, 404, ""),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(cast, route, fields, status, cause):
    before = list(Entity.objects.order_by("pk").values())

    response = post(cast.admin, route, **fields)

    assert response.status_code == status
    assert cause in words(response)
    assert list(Entity.objects.order_by("pk").values()) == before
    assert not AuditEntry.objects.exists()


def test_a_reviewer_may_not_curate(cast):
    reviewer = cast.reviewer("finance")

    with pytest.raises(Forbidden):
        entities.remove_entity(actor=reviewer.user, entity_id="metric.churn")
    assert reviewer.browser.get("/entities/suggestions").status_code == 403


def test_an_edit_is_audited_by_what_differs(cast):
    seen = Entity.objects.get(pk="metric.churn").updated_at.isoformat()
    post(cast.admin, "metric.churn/edit", **CHURN, seen=seen)
    assert not AuditEntry.objects.exists()

    fields = {"canonical": "logo churn", "aliases": "churn\nattrition", "parent_id": "metric.revenue"}
    post(cast.admin, "metric.churn/edit", **CHURN | fields, seen=seen)

    assert (
        "edited an entity “logo churn”: renamed from “churn”; now also called “churn”; "
        "no longer called “customer loss”; moved under “revenue”"
    ) in words(cast.admin.browser.get("/admin/audit"))


def test_a_blocked_term_takes_its_items_away_until_it_is_unblocked(cast):
    item = cast.approved("Staff attrition is reported by HR.", title="Leavers")

    post(cast.admin, "metric.churn/block", term="staff attrition")
    resolve_again()
    assert cast.outsider.listed(entity="metric.churn") == []

    post(cast.admin, "metric.churn/unblock", term="staff attrition")
    resolve_again()
    assert cast.outsider.listed(entity="metric.churn") == [item.content]


def test_merging_hands_over_names_children_items_and_the_id(cast):
    item = cast.approved("Revenue is net of refunds.")
    post(cast.admin, "new", canonical="income", kind="metric")

    post(cast.admin, "metric.revenue/merge", into_id="metric.income")
    assert Entity.objects.get(pk="metric.mrr").parent_id == "metric.income"
    post(cast.admin, "metric.income/merge", into_id="metric.churn")

    assert Entity.objects.get(pk="metric.churn").aliases == [
        "attrition",
        "customer loss",
        "income",
        "revenue",
    ]
    assert cast.outsider.listed(entity="metric.revenue") == [item.content]
    assert cast.outsider.browser.get("/entities/metric.revenue").url == "/entities/metric.churn"
    assert "merged two entities “revenue” into “income”" in words(cast.admin.browser.get("/admin/audit"))


def test_merging_into_a_grandchild_makes_no_circle(cast):
    post(cast.admin, "new", canonical="new business", kind="metric", parent_id="metric.mrr")

    post(cast.admin, "metric.revenue/merge", into_id="metric.new_business")

    parents = dict(Entity.objects.values_list("pk", "parent"))
    assert parents == {"metric.churn": None, "metric.new_business": None, "metric.mrr": "metric.new_business"}


def test_a_retired_id_is_not_given_out_again(cast):
    post(cast.admin, "metric.churn/remove")

    assert post(cast.admin, "new", **CHURN).url == "/entities/metric.churn_2"


def test_a_pin_shows_only_while_the_viewer_is_served_its_item(cast):
    item = cast.author.says("Churn is counted at the end of the paid term.")
    assert post(cast.admin, "metric.churn/pin", item_id=item.pk).status_code == 400
    cast.admin.decides("approve", item)

    post(cast.admin, "metric.churn/pin", item_id=item.pk)
    assert definition_of_churn(cast.outsider) == str(item.pk)
    assert item.content in words(cast.outsider.browser.get("/entities"))
    assert f"pinned a definition “churn” {item.title}" in words(cast.admin.browser.get("/admin/audit"))

    limit(item, audience=["board"])
    assert (definition_of_churn(cast.outsider), definition_of_churn(cast.admin)) == (None, str(item.pk))
    for page in ("/entities", "/entities/metric.churn"):
        assert item.content not in words(cast.outsider.browser.get(page))

    cast.author.post(f"{item.pk}/personal", is_personal=True)
    assert definition_of_churn(cast.author) is definition_of_churn(cast.admin) is None
    assert str(item.pk) not in cast.admin.get("admin/audit").content.decode()


def test_a_pin_follows_the_successor_and_returns_with_an_undo(cast):
    old, new = (
        cast.approved("Churn counts after 30 days."),
        cast.colleague.says("Churn counts after 60 days."),
    )
    post(cast.admin, "metric.churn/pin", item_id=old.pk)
    pair = flag("contradiction", old, new)

    entry = pairs.resolve_pair(actor=cast.admin.user, kind=pair.kind, pair_id=pair.pk, resolution="kept_b")
    assert definition_of_churn(cast.outsider) == str(new.pk)

    undo.undo(actor=cast.admin.user, entry_id=entry.pk)
    assert definition_of_churn(cast.outsider) == str(old.pk)

    cast.admin.decides("revoke", old, reason="Wrong")
    assert definition_of_churn(cast.outsider) is None


def test_the_tree_is_searched_by_alias_and_counts_a_familys_visible_items_once(cast):
    cast.approved("MRR is part of revenue.")
    cast.approved("MRR leaves out trials.")
    limit(cast.approved("Revenue fell."), audience=["board"])

    rows = cast.outsider.browser.get("/entities", {"name": "Recurring"}).context["rows"]

    assert [(row["entity"].pk, row["depth"], row["count"]) for row in rows] == [
        ("metric.revenue", 0, 2),
        ("metric.mrr", 1, 2),
    ]


def test_query_counts_do_not_grow_with_rows(cast):
    browser = cast.admin.browser
    pages = ["/entities", "/entities/metric.revenue", "/entities/suggestions", "/admin/audit"]

    def cost_with(numbers):
        items = [cast.author.says(f"Revenue in region {number} is audited.") for number in numbers]
        cast.admin.decides("approve", *items)
        for number, item in zip(numbers, items, strict=True):
            entity = Entity.objects.create(
                id=f"r.{number}", canonical=f"r{number}", parent_id="metric.revenue"
            )
            entities.pin_definition(actor=cast.admin.user, entity_id=entity.pk, item_id=item.pk)
            term = f"zone {number}"
            EntitySuggestion.objects.create(
                term=term, digest=suggestions.digest(term), entity=entity, reason="synonym", items_needed=1
            ).support.create(item=item)
        counts = []
        for page in pages:
            with CaptureQueriesContext(connection) as queries:
                assert browser.get(page).status_code == 200
            counts.append(len(queries))
        return counts

    assert cost_with(range(5)) == cost_with(range(5, 50))
