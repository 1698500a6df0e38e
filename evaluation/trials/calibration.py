"""Tries candidate settings on labelled pairs, with the detector's own candidate code and no judge."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from django.db import transaction

from detector import candidates
from evaluation.scoring import calibration
from evaluation.scoring.calibration import Nearby, Setting, Surroundings
from evaluation.sets.rows import Pair
from evaluation.trials import jobs, stocking
from evaluation.trials import pairs as pair_trials
from foundation import config
from foundation.config.schema import Candidates
from memory import vectors
from memory.models import Item


def run(rows: Sequence[Pair], show: jobs.ShowProgress) -> dict[str, Setting]:
    """The `current` setting, then the `proposed` one, or the `widest` if none meets the target."""
    pairs = pair_trials.load(rows, show)
    stocking.embed_without_judging(show)
    rules = config.current().candidates

    def measured(trial: Candidates) -> Setting:
        return Setting(trial, calibration.score(pairs, _surroundings(trial, show)))

    current, widest = measured(rules), calibration.widest(rules)
    wide = _surroundings(widest, show)
    for setting in map(measured, calibration.shortlist(pairs, wide, rules)):
        if setting.meets_target:
            return {"current": current, "proposed": setting}
    return {"current": current, "widest": Setting(widest, calibration.score(pairs, wide))}


@transaction.atomic
def _surroundings(rules: Candidates, show: jobs.ShowProgress) -> Surroundings:
    """An item is checked as it arrives, and so sees only earlier ones: hence newest first, each then hidden."""
    space, entities = vectors.current_space(), defaultdict(set)
    for item_id, entity_id in Item.entities.through.objects.values_list("item", "entity"):
        entities[item_id].add(entity_id)
    items = list(Item.objects.order_by("-created_at"))
    found: dict[Hashable, list[Nearby]] = {}
    for item in items:
        show(f"Trying top_k {rules.top_k} with floor {rules.floor}: {len(items) - len(found):,} to go")
        found[item.pk] = [
            Nearby(c.other.pk, c.similarity, shares_entity=bool(entities[item.pk] & entities[c.other.pk]))
            for c in candidates.for_item(item, space, rules)
        ]
        item.vectors.all().delete()
    transaction.set_rollback(True)
    return found
