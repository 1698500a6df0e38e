import pytest

from governance.actions import entities
from memory import upkeep
from memory.models import Entity

KILN = {"id": "tool.kiln", "canonical": "Kiln"}
OVEN = {"id": "tool.oven", "canonical": "Oven"}


@pytest.fixture
def seed(cast, configure):
    def apply(*entries):
        configure(entities={"metrics": [], "tools": list(entries)})
        upkeep.apply_config()
        return Entity.objects.in_bulk()

    apply(KILN, OVEN)
    return apply


def edit_kiln(cast, **fields):
    entities.edit_entity(
        actor=cast.admin.user, entity_id="tool.kiln", canonical="Kiln", kind="tool", **fields
    )


def test_an_admins_work_stands_until_that_very_entry_changes(cast, seed):
    edit_kiln(cast, aliases=["furnace"])
    entities.add_entity(actor=cast.admin.user, canonical="Wheel", kind="tool")

    registry = seed(KILN)
    assert {pk: each.aliases for pk, each in registry.items()} == {"tool.kiln": ["furnace"], "tool.wheel": []}
    assert seed(KILN | {"aliases": ["stove"]})["tool.kiln"].aliases == ["stove"]


def test_an_absorbed_entity_is_not_seeded_again_and_its_new_children_go_to_its_heir(cast, seed):
    entities.merge_entities(actor=cast.admin.user, absorbed_id="tool.oven", into_id="tool.kiln")

    registry = seed(
        KILN, OVEN | {"kind": "machine"}, {"id": "tool.tray", "canonical": "Tray", "parent_id": "tool.oven"}
    )

    assert "tool.oven" not in registry
    assert registry["tool.tray"].parent_id == "tool.kiln"


def test_a_removed_entity_returns_only_when_its_entry_changes(cast, seed):
    entities.remove_entity(actor=cast.admin.user, entity_id="tool.oven")

    assert "tool.oven" not in seed(OVEN)
    assert "tool.oven" in seed(OVEN | {"aliases": ["stove"]})


def test_an_entry_neither_closes_a_circle_nor_takes_an_admins_alias(cast, seed):
    edit_kiln(cast, aliases=["stove"], parent_id="tool.oven")

    registry = seed(KILN, OVEN | {"parent_id": "tool.kiln", "aliases": ["Stove", "range"]})

    assert (registry["tool.kiln"].parent_id, registry["tool.oven"].parent_id) == ("tool.oven", None)
    assert registry["tool.oven"].aliases == ["range"]


def test_parent_and_child_may_trade_places(seed):
    seed(KILN | {"parent_id": "tool.oven"}, OVEN)

    registry = seed(OVEN | {"parent_id": "tool.kiln"}, KILN)

    assert (registry["tool.kiln"].parent_id, registry["tool.oven"].parent_id) == (None, "tool.kiln")
