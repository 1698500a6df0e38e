"""The entity registry as the database holds it."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from django.db import transaction
from django.db.models import Count, Max

from foundation.config.schema import EntitySeed
from memory.entities.matching import EntityMatcher
from memory.models import Entity, Item


def matcher() -> EntityMatcher:
    state = Entity.objects.aggregate(count=Count("pk"), newest=Max("updated_at"))
    return _matcher_at(state["count"], state["newest"])


@lru_cache(maxsize=1)
def _matcher_at(*state: object) -> EntityMatcher:
    return EntityMatcher(Entity.objects.all())


def with_descendants(entity_id: str) -> list[str]:
    children = defaultdict(list)
    for child, parent in Entity.objects.exclude(parent=None).values_list("pk", "parent"):
        children[parent].append(child)
    family = [entity_id]
    for member in family:
        family += children.pop(member, [])
    return family


def resolve_entities(items: Sequence[Item]) -> None:
    resolve = matcher().resolve
    link = Item.entities.through
    link.objects.filter(item__in=items).delete()
    link.objects.bulk_create(
        link(item=item, entity_id=entity_id)
        for item in items
        for entity_id in resolve(item.title, item.content)
    )


@transaction.atomic
def seed(seeds: Sequence[EntitySeed]) -> None:
    """Follow instance.yaml: an entry is written when it is new or changed there, and goes when it is removed."""
    known = dict(Entity.objects.values_list("pk", "seed_digest"))
    for entry in seeds:
        digest = hashlib.sha256(entry.model_dump_json().encode()).hexdigest()
        if known.get(entry.id) != digest:
            fields = entry.model_dump(exclude={"id"}) | {"kind": entry.kind or entry.id.partition(".")[0]}
            Entity.objects.update_or_create(pk=entry.id, defaults=fields | {"seed_digest": digest})
    Entity.objects.exclude(seed_digest="").exclude(pk__in=[entry.id for entry in seeds]).delete()
