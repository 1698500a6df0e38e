import pytest

from foundation.accounts import people
from foundation.accounts.models import Group
from foundation.errors import InvalidInput
from governance.actions import editing, undo
from tests.support.cast import limit, refresh

FACT = "Bonuses are paid in March."


@pytest.fixture
def item(cast):
    """For the group Payroll, which the colleague is in."""
    people.add_user(email=cast.colleague.email, groups=["Payroll"])
    item = cast.approved(FACT)
    limit(item, audience=["Payroll"])
    return item


def change(cast, action, group="Payroll", **form):
    return cast.admin.browser.post(f"/admin/groups/{Group.objects.get(name=group).pk}/{action}", form)


def test_audiences_follow_a_rename(cast, item):
    personal = cast.author.says("My bonus came late.")
    limit(personal, audience=["Board", "Payroll"], personal_owner=cast.author.user)
    change(cast, "rename", name="Accounts")
    people.add_user(email=cast.outsider.email, groups=["Payroll"])
    refresh(item, personal)
    assert (item.audience, personal.audience) == (["Accounts"], ["Accounts", "Board"])
    assert (cast.colleague.listed(), cast.outsider.listed()) == ([FACT], [])
    assert "renamed the group Payroll to Accounts" in cast.admin.browser.get("/admin/audit").text


def test_deleting_widens_no_audience_even_if_the_name_returns(cast, item):
    for _ in range(2):
        limit(item, audience=["Payroll"])
        change(cast, "delete")
        people.add_user(email=cast.outsider.email, groups=["Payroll"])
        assert cast.colleague.listed() == cast.outsider.listed() == []
    assert cast.admin.listed() == [FACT]
    assert [group.name for group, _ in cast.admin.browser.get("/admin/groups").context["rows"]] == ["Payroll"]


def test_a_deleted_group_stays_ticked_in_the_edit_form_and_takes_no_members(cast, item):
    change(cast, "delete")
    assert 'value="Payroll (deleted)" checked' in cast.admin.browser.get(f"/items/{item.pk}").text
    form = {"role": "member", "groups": ["Payroll (deleted)"]}
    assert cast.admin.browser.post(f"/admin/people/{cast.outsider.user.pk}", form).status_code == 400
    with pytest.raises(InvalidInput, match="deleted group"):
        people.add_user(email=cast.outsider.email, groups=["Payroll (deleted)"])


@pytest.mark.parametrize(("action", "restored"), [("rename", "Accounts"), ("delete", "Payroll (deleted)")])
def test_undo_restores_the_group_and_not_its_old_name(cast, item, action, restored):
    entry = editing.edit_item(actor=cast.admin.user, item_id=item.pk, fields={"audience": []})
    change(cast, action, name="Accounts")
    undo.undo(actor=cast.admin.user, entry_id=entry.pk)
    refresh(item)
    assert item.audience == [restored]


def test_a_group_that_no_item_names_leaves_only_its_audit_entries(cast):
    cast.admin.browser.post("/admin/groups", {"name": " <Choir> "})
    change(cast, "delete", "<Choir>")
    assert not Group.objects.exists()
    audit = cast.admin.browser.get("/admin/audit").text
    assert "added the group &lt;Choir&gt;" in audit and "deleted the group &lt;Choir&gt;" in audit


@pytest.mark.parametrize("name", [" ", "x" * 101, "PAYROLL"])
def test_a_name_must_fit_and_be_free(cast, item, name):
    people.group_named("Choir")
    assert cast.admin.browser.post("/admin/groups", {"name": name}).status_code == 400
    assert change(cast, "rename", "Choir", name=name).status_code == 400


def test_personal_items_are_not_counted(cast, item):
    limit(cast.author.says("My bonus came late."), audience=["Payroll"], personal_owner=cast.author.user)
    [(group, items)] = cast.admin.browser.get("/admin/groups").context["rows"]
    assert (group.people, items) == (1, 1)
