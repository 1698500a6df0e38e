"""The whole registry as a tree, for browsing."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import Count, OuterRef

from foundation.accounts.models import User
from memory.models import Entity, Item


@dataclass(frozen=True)
class Branch:
    entity: Entity
    ancestors: tuple[Entity, ...]
    """From the root down."""

    @property
    def lineage(self) -> list[str]:
        return [each.pk for each in (*self.ancestors, self.entity)]


def branches() -> list[Branch]:
    """Each entity before its children. Siblings go by name, and roots by kind first."""
    children = defaultdict(list)
    for entity in sorted(Entity.objects.all(), key=lambda each: (each.canonical.casefold(), each.pk)):
        children[entity.parent_id].append(entity)
    children[None].sort(key=lambda root: root.kind)

    def below(ancestors: tuple[Entity, ...]) -> Iterator[Branch]:
        for entity in children[ancestors[-1].pk if ancestors else None]:
            yield Branch(entity, ancestors)
            yield from below((*ancestors, entity))

    return list(below(()))


def served_counts(viewer: User, tree: list[Branch]) -> Counter[str]:
    """What a filter on each entity finds: an item counts once, however many of the family it names."""
    lineages = {branch.entity.pk: branch.lineage for branch in tree}
    links = Item.entities.through.objects.filter(item=OuterRef("pk")).order_by("entity").values("entity")
    items = Item.objects.visible_to(viewer).served().annotate(named=ArraySubquery(links))
    counts: Counter[str] = Counter()
    for named, count in items.values_list("named").annotate(Count("pk")):
        counts.update({pk: count for entity_id in named for pk in lineages.get(entity_id, [])})
    return counts
