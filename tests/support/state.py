from memory.models import Item, Relation

# Undo puts back all but these: revisions only rise, and what was restored is checked again.
_MOVING = {"revision", "text_revision", "updated_at", "is_checked"}


def knowledge():
    """All that decisions can change, in a form that can be compared."""
    names = [field.attname for field in Item._meta.concrete_fields if field.name not in _MOVING]
    items = {
        item.pk: (
            {name: getattr(item, name) for name in names},
            sorted(row.pk for row in item.evidence.all()),
            sorted(entity.pk for entity in item.entities.all()),
        )
        for item in Item.objects.prefetch_related("evidence", "entities")
    }
    return items, set(Relation.objects.values_list("pk", "status", "resolution", "settled_by"))
