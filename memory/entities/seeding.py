"""Brings the entries of instance.yaml into the registry, around what admins have done there."""

import hashlib
import logging
from collections.abc import Sequence

from foundation.config.schema import EntitySeed
from memory import changes
from memory.entities import registry, suggestions
from memory.entities.matching import name_key
from memory.models import Entity, RetiredEntity

log = logging.getLogger(__name__)


def seed(seeds: Sequence[EntitySeed]) -> None:
    """An entry is written when it is new or changed there, and goes when it is removed."""
    with changes.between_decisions():
        Entity.objects.exclude(seed_digest="").exclude(pk__in=[entry.id for entry in seeds]).delete()
        due = _due(seeds)
        RetiredEntity.objects.filter(pk__in=[entry.id for entry in due]).delete()
        taken = _names_given_by_admins(seeds, leaving_out={entry.id for entry in due})
        for entry in due:
            _write(entry, taken)
        # Parents come last, since an entry may name a later one, and two may trade places.
        for entry in due:
            _attach(entry)
        suggestions.drop_settled()


def _digest(entry: EntitySeed) -> str:
    return hashlib.sha256(entry.model_dump_json().encode()).hexdigest()


def _due(seeds: Sequence[EntitySeed]) -> list[EntitySeed]:
    absorbed = set(RetiredEntity.objects.exclude(merged_into=None).values_list("pk", flat=True))
    applied = dict(RetiredEntity.objects.values_list("pk", "seed_digest"))
    applied.update(Entity.objects.values_list("pk", "seed_digest"))
    return [entry for entry in seeds if entry.id not in absorbed and applied.get(entry.id) != _digest(entry)]


def _names_given_by_admins(seeds: Sequence[EntitySeed], *, leaving_out: set[str]) -> set[str]:
    seeded = {(entry.id, name) for entry in seeds for name in (entry.canonical, *entry.aliases)}
    others = Entity.objects.exclude(pk__in=leaving_out)
    return {name_key(name) for entity in others for name in entity.names if (entity.pk, name) not in seeded}


def _write(entry: EntitySeed, taken: set[str]) -> None:
    aliases = [alias for alias in entry.aliases if name_key(alias) not in taken]
    if aliases != entry.aliases:
        log.warning(
            "An alias of %s in instance.yaml is left out: an admin gave it to another entity.", entry.id
        )
    fields = {
        "canonical": entry.canonical,
        "kind": entry.kind or entry.id.partition(".")[0],
        "aliases": aliases,
        "blocked_terms": entry.blocked_terms,
        "parent": None,
        "seed_digest": _digest(entry),
    }
    Entity.objects.update_or_create(pk=entry.id, defaults=fields)


def _attach(entry: EntitySeed) -> None:
    if entry.parent_id is None:
        return
    parent = Entity.objects.filter(pk=registry.current_id(entry.parent_id)).first()
    if parent is None or parent.pk in registry.with_descendants(entry.id):
        log.warning(
            "The parent_id of %s in instance.yaml is left out: an admin has moved or removed it.", entry.id
        )
    else:
        Entity.objects.filter(pk=entry.id).update(parent=parent)
