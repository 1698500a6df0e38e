from memory import upkeep
from tests.support.cast import refresh, run_jobs


def test_changed_base_recomputes_what_is_stored(cast, configure):
    item = cast.author.says("Pallets are counted on Fridays.")
    configure(confidence={"base": {"user_verification.correction": 0.8}})
    upkeep.apply_config()
    run_jobs()
    refresh(item)
    assert item.confidence == 0.8


def test_changed_registry_resolves_stored_items_again(cast, configure):
    cast.approved("Skids are counted on Fridays.")
    pallet = {"id": "unit.pallet", "canonical": "pallet", "aliases": ["skids"], "parent_id": "unit.any"}
    configure(entities={"units": [pallet, {"id": "unit.any", "canonical": "load unit"}]})
    upkeep.apply_config()
    run_jobs()
    assert cast.outsider.get().json()["items"][0]["entities"] == ["unit.pallet"]
    assert len(cast.outsider.listed(entity="unit.any")) == 1
