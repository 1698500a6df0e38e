"""Which suggestions still stand. The detector makes them, and an admin decides on them."""

import hashlib

from django.db.models import Count, F, Q, QuerySet

from memory.entities.matching import loose_key, name_key
from memory.models import Entity, EntitySuggestion, Item
from memory.models.items import LIVE


def digest(term: str) -> str:
    """Equal for the spellings of one term, so that a dismissed one does not return in the plural."""
    return hashlib.sha256(loose_key(term).encode()).hexdigest()


def standing() -> QuerySet[EntitySuggestion]:
    """Those that enough shared, live items are still behind, with the number in `item_count`."""
    live = Q(support__item__personal_owner=None, support__item__status__in=LIVE)
    counted = EntitySuggestion.objects.annotate(item_count=Count("support", filter=live))
    return counted.filter(item_count__gte=F("items_needed"))


def forget_those_from(item: Item) -> None:
    """Whole, since their very spelling may be this item's. Other items can raise them again the next night."""
    EntitySuggestion.objects.filter(support__item=item).delete()


def drop_settled() -> None:
    """Those that have lost their items, and those whose term the registry has by now."""
    known = {name_key(name) for each in Entity.objects.all() for name in (*each.names, *each.blocked_terms)}
    still_open = [pk for pk, term in standing().values_list("pk", "term") if name_key(term) not in known]
    EntitySuggestion.objects.exclude(pk__in=still_open).delete()
