"""The item that is pinned as an entity's definition, as one person may see it."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Exists, OuterRef

from foundation.accounts.models import User
from memory.models import Entity, Item


def visible_to(viewer: User, entities: Iterable[Entity]) -> dict[str, Item]:
    """By entity ID. Successors are followed here, on reading, so that an undo takes the pin back as well."""
    pins = {entity.pk: entity.definition_id for entity in entities if entity.definition_id}
    standing = _served_successors(set(pins.values()))
    items = Item.objects.visible_to(viewer).defer("words").in_bulk(standing.values())
    return {entity_id: items[standing[pin]] for entity_id, pin in pins.items() if standing.get(pin) in items}


def _served_successors(pins: set[UUID]) -> dict[UUID, UUID]:
    """For each pinned item, the first served one in its line of succession, if there is one."""
    served = Exists(Item.objects.shared().served().filter(pk=OuterRef("pk")))
    found: dict[UUID, UUID] = {}
    reached = {pin: pin for pin in pins}
    while reached:
        rows = Item.objects.filter(pk__in=reached.values()).annotate(is_served=served)
        states = list(rows.values_list("pk", "is_served", "superseded_by"))
        standing = {pk for pk, is_served, _ in states if is_served}
        onward = {pk: successor for pk, is_served, successor in states if successor and not is_served}
        found |= {pin: pk for pin, pk in reached.items() if pk in standing}
        reached = {pin: onward[pk] for pin, pk in reached.items() if pk in onward}
    return found
