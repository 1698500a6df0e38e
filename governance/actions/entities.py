"""Curating the entity registry. Only admins do, and each change has the items resolved again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from typing import Any
from uuid import UUID

from foundation.accounts.models import User
from foundation.accounts.people import require_admin
from foundation.errors import Conflict, InvalidInput
from foundation.jobs import queue
from foundation.jobs.models import Job, JobStatus, Lane
from governance.actions import entity_names as names
from memory import changes, lookup
from memory.entities import registry, suggestions
from memory.entities.matching import name_key
from memory.models import AuditEntry, DismissedSuggestion, Entity, Item, RetiredEntity

Action = AuditEntry.Action
_MAX_ID_PART = 45


def add_entity(
    *, actor: User, canonical: str, kind: str, aliases: Sequence[str] = (), parent_id: str = ""
) -> Entity:
    with _curating(Action.ADD_ENTITY, actor) as details:
        entity = _create(canonical, kind, aliases, parent_id)
        details |= _about(entity) | {"added": entity.aliases}
    return entity


def edit_entity(
    *,
    actor: User,
    entity_id: str,
    canonical: str,
    kind: str,
    aliases: Sequence[str] = (),
    parent_id: str = "",
    seen: datetime | None = None,
) -> Entity:
    """`seen` is the `updated_at` that the admin's form was made from. The ID never changes."""
    with _curating(Action.EDIT_ENTITY, actor) as details:
        entity, before = registry.find(entity_id), registry.find(entity_id)
        if seen and seen != entity.updated_at:
            raise Conflict(
                "The entity has been changed since you opened this page. Reload it, and edit again."
            )
        names.rename(entity, canonical, aliases)
        entity.kind = names.checked("kind", kind)
        entity.parent = _parent_for(entity, parent_id)
        if differences := _differences(before, entity):
            entity.save()
            details |= _about(entity) | differences
    return entity


def merge_entities(*, actor: User, absorbed_id: str, into_id: str) -> Entity:
    with _curating(Action.MERGE_ENTITIES, actor) as details:
        absorbed, kept = registry.find(absorbed_id), _chosen("into_id", into_id)
        if absorbed == kept:
            raise InvalidInput("into_id", "An entity cannot be merged into itself.")
        details |= _about(kept) | {"absorbed_id": absorbed.pk, "absorbed": absorbed.canonical}
        if kept.pk in registry.with_descendants(absorbed.pk):
            kept.parent_id = absorbed.parent_id
        names.absorb(kept, absorbed)
        kept.definition_id = kept.definition_id or absorbed.definition_id
        kept.save()
        absorbed.children.update(parent=kept, updated_at=kept.updated_at)
        absorbed.absorbed.update(merged_into=kept)
        absorbed.suggestions.update(entity=kept)
        # Filters must not lose these items while they wait to be resolved again.
        kept.items.add(*absorbed.items.only("pk"))
        _retire(absorbed, merged_into=kept)
    return kept


def remove_entity(*, actor: User, entity_id: str) -> None:
    with _curating(Action.REMOVE_ENTITY, actor) as details:
        entity = registry.find(entity_id)
        details |= _about(entity)
        entity.children.update(parent=entity.parent_id)
        _retire(entity, merged_into=None)


def block_term(*, actor: User, entity_id: str, term: str) -> None:
    with _curating(Action.BLOCK_TERM, actor) as details:
        entity = registry.find(entity_id)
        term = names.blockable(entity, term)
        if name_key(term) not in map(name_key, entity.blocked_terms):
            entity.blocked_terms.append(term)
            entity.save()
            details |= _about(entity) | {"term": term}


def unblock_term(*, actor: User, entity_id: str, term: str) -> None:
    with _curating(Action.UNBLOCK_TERM, actor) as details:
        entity = registry.find(entity_id)
        if term in entity.blocked_terms:
            entity.blocked_terms.remove(term)
            entity.save()
            details |= _about(entity) | {"term": term}


def pin_definition(*, actor: User, entity_id: str, item_id: str | UUID) -> None:
    require_admin(actor)
    with changes.deciding(Action.PIN_DEFINITION, actor=actor) as decision:
        entity, item = registry.find(entity_id), lookup.by_id(Item.objects.visible_to(actor), item_id)
        if not Item.objects.served().filter(pk=item.pk).exists():
            raise InvalidInput("item_id", "Only an item that is approved and current can be a definition.")
        # The item is not touched: a pin is no reason to refuse the undo of a decision on it.
        if Entity.objects.filter(pk=entity.pk).exclude(definition=item).update(definition=item):
            decision.entry.details = _about(entity) | {"pinned_id": str(item.pk)}


def unpin_definition(*, actor: User, entity_id: str) -> None:
    require_admin(actor)
    with changes.deciding(Action.UNPIN_DEFINITION, actor=actor) as decision:
        entity = registry.find(entity_id)
        if Entity.objects.filter(pk=entity.pk).exclude(definition=None).update(definition=None):
            decision.entry.details = _about(entity)


def accept_as_alias(*, actor: User, suggestion_id: str | UUID) -> Entity:
    with _curating(Action.ACCEPT_SUGGESTION, actor) as details:
        suggestion = lookup.by_id(suggestions.standing().exclude(entity=None), suggestion_id)
        entity = registry.find(str(suggestion.entity_id))
        known = list(entity.aliases)
        names.rename(entity, entity.canonical, [*known, suggestion.term, *suggestion.variants])
        entity.save()
        suggestion.delete()
        details |= _about(entity) | {"added": [alias for alias in entity.aliases if alias not in known]}
    return entity


def accept_as_entity(
    *, actor: User, suggestion_id: str | UUID, canonical: str, kind: str, aliases: Sequence[str] = ()
) -> Entity:
    with _curating(Action.ACCEPT_SUGGESTION, actor) as details:
        lookup.by_id(suggestions.standing(), suggestion_id).delete()
        entity = _create(canonical, kind, aliases, "")
        details |= _about(entity) | {"added": entity.aliases, "is_new": True}
    return entity


def dismiss_suggestion(*, actor: User, suggestion_id: str | UUID) -> None:
    """The term came out of items, so neither the audit entry nor anything else keeps it."""
    require_admin(actor)
    with changes.deciding(Action.DISMISS_SUGGESTION, actor=actor) as decision:
        suggestion = lookup.by_id(suggestions.standing(), suggestion_id)
        DismissedSuggestion.objects.get_or_create(digest=suggestion.digest)
        about = _about(suggestion.entity) if suggestion.entity else {}
        decision.entry.details = about | {"suggestion_id": str(suggestion.pk)}
        suggestion.delete()


@contextmanager
def _curating(action: Action, actor: User) -> Iterator[dict[str, Any]]:
    """Yields the audit entry's details. If they stay empty, nothing has changed."""
    require_admin(actor)
    with changes.deciding(action, actor=actor) as decision:
        yield decision.entry.details
        if decision.entry.details:
            suggestions.drop_settled()
            if not Job.objects.filter(
                name="resolve_entities", arguments={}, status=JobStatus.QUEUED
            ).exists():
                queue.enqueue("resolve_entities", lane=Lane.BACKFILL)


def _about(entity: Entity) -> dict[str, Any]:
    return {"entity_id": entity.pk, "name": entity.canonical}


def _create(canonical: str, kind: str, aliases: Sequence[str], parent_id: str) -> Entity:
    entity = Entity(kind=names.checked("kind", kind))
    names.rename(entity, canonical, aliases)
    entity.id = _free_id(entity)
    entity.parent = _parent_for(entity, parent_id)
    entity.save(force_insert=True)
    return entity


def _free_id(entity: Entity) -> str:
    """A retired ID is not given out again: somebody's saved filter may still hold it."""
    kind = "_".join(re.findall(r"\w+", entity.kind.lower()))[:_MAX_ID_PART]
    name = "_".join(re.findall(r"[\w+#]+", entity.canonical.lower()))[:_MAX_ID_PART]
    taken = {
        *Entity.objects.values_list("pk", flat=True),
        *RetiredEntity.objects.values_list("pk", flat=True),
    }
    choices = (f"{kind}.{name}" + (f"_{number}" if number > 1 else "") for number in count(1))
    return next(choice for choice in choices if choice not in taken)


def _chosen(field: str, entity_id: str) -> Entity:
    if entity := Entity.objects.filter(pk=registry.current_id(entity_id)).first():
        return entity
    raise InvalidInput(field, f"There is no entity {entity_id}.")


def _parent_for(entity: Entity, parent_id: str) -> Entity | None:
    if not parent_id:
        return None
    parent = _chosen("parent_id", parent_id)
    if parent.pk in registry.with_descendants(entity.pk):
        raise InvalidInput(
            "parent_id", f"“{entity.canonical}” cannot be part of “{parent.canonical}”: that makes a circle."
        )
    return parent


def _differences(before: Entity, after: Entity) -> dict[str, Any]:
    found = {
        "old_name": before.canonical != after.canonical and before.canonical,
        "kind": before.kind != after.kind and after.kind,
        "added": [alias for alias in after.aliases if alias not in before.aliases],
        "removed": [alias for alias in before.aliases if alias not in after.aliases],
    }
    differences: dict[str, Any] = {name: value for name, value in found.items() if value}
    if before.parent_id != after.parent_id:
        differences["parent"] = after.parent.canonical if after.parent else None
    return differences


def _retire(entity: Entity, *, merged_into: Entity | None) -> None:
    RetiredEntity.objects.create(id=entity.pk, merged_into=merged_into, seed_digest=entity.seed_digest)
    entity.delete()
