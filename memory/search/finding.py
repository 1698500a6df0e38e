"""Gathers the short lists for a question, and has them ranked."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from foundation import config
from foundation.accounts.models import User
from memory import vectors, wording
from memory.entities import definitions, registry
from memory.entities.matching import EntityMatcher
from memory.models import Entity, Item, Status
from memory.search import ranking, short_lists, words

MAX_QUERY = 1000
SHORT_LIST = 40
MAX_CONTEXT = 20
_CONTEXT_PREFIX = re.compile(r"^(?:project|domain|entity|entities)\s*[:=]\s*", re.IGNORECASE)
_RANKED_BY = ("title", "content", "domain", "project", "status", "people_count")
_FADED_BY = ("confidence", "confidence_floor", "confirmed_at")


@dataclass(frozen=True)
class Ranking:
    item_ids: list[UUID]
    relevance: ranking.Relevance
    is_whole: bool
    """False when more items may match than the short lists hold."""


def search(
    query: str, *, viewer: User, among: QuerySet[Item], context: str = "", depth: int = SHORT_LIST
) -> Ranking:
    """`among` carries visibility and filters. `context` weighs some items up, and hides none."""
    query, depth, matcher = wording.storable(query), max(depth, SHORT_LIST), registry.matcher()
    question, entity_ids = matcher.canonicalise(query), matcher.resolve(query)
    meaning = short_lists.meaning_of(question)
    near = (
        vectors.nearest(meaning.embedding, among=among, space=meaning.space, limit=depth) if meaning else []
    )
    lists = [
        [neighbour.item_id for neighbour in near],
        short_lists.by_words(query, words.terms(query)[: words.MAX_TERMS], among, depth),
        short_lists.by_entities(entity_ids, among, depth),
    ]
    defined = _definitions(viewer, entity_ids)
    similarities = {neighbour.item_id: neighbour.similarity for neighbour in near}
    rules = config.current().search

    def ranked() -> list[ranking.Scored]:
        item_ids = {*defined, *(item_id for found in lists for item_id in found)}
        if meaning and (unmeasured := item_ids - similarities.keys()):
            similarities.update(vectors.similarities(meaning.embedding, unmeasured, meaning.space))
        items = list(among.filter(pk__in=item_ids).only(*_RANKED_BY, *_FADED_BY))
        favoured = _in_context(context, items, matcher)
        candidates = [
            ranking.Candidate(
                id=item.pk,
                text=_searchable_text(item, matcher),
                similarity=similarities.get(item.pk),
                defines=defined.get(item.pk, ""),
                in_context=item.pk in favoured,
                is_mandatory=item.status == Status.MANDATORY,
                people=item.people_count,
                freshness=item.effective_confidence,
            )
            for item in items
        ]
        return ranking.rank(question, candidates, rules)

    best = ranked()
    if ranking.relevance(best, rules) != "exact":
        long_terms = [term for term in words.terms(question) if len(term) >= words.MIN_TYPO_LENGTH]
        if misspelt := set(short_lists.by_spelling(long_terms, among, depth)) - similarities.keys():
            lists.append(list(misspelt))
            best = ranked()

    matching = {each.id for each in best}
    is_whole = not any(len(found) >= depth and found[-1] in matching for found in lists)
    return Ranking([each.id for each in best], ranking.relevance(best, rules), is_whole)


def _searchable_text(item: Item, matcher: EntityMatcher) -> str:
    text = f"{item.title}. {item.content}"
    return f"{text} {matcher.canonicalise(text)}"


def _definitions(viewer: User, entity_ids: list[str]) -> dict[UUID, str]:
    pinned = {
        entity.pk: entity for entity in Entity.objects.filter(pk__in=entity_ids).exclude(definition=None)
    }
    found = definitions.visible_to(viewer, pinned.values())
    return {item.pk: pinned[entity_id].canonical for entity_id, item in found.items()}


def _in_context(context: str, items: Collection[Item], matcher: EntityMatcher) -> set[UUID]:
    """Each comma-separated name may be a project, a domain, or an entity by ID or by name."""
    names = [
        _CONTEXT_PREFIX.sub("", name.strip()) for name in context.split(",")[:MAX_CONTEXT] if name.strip()
    ]
    if not names:
        return set()
    folded = {name.casefold() for name in names} - {""}
    asked = [*(name for name in names if "." in name), *matcher.resolve(*names)]
    family = [member for entity_id in asked for member in registry.with_descendants(entity_id)]
    about = Item.entities.through.objects.filter(item__in=items, entity__in=family).values_list(
        "item", flat=True
    )
    return {
        *about,
        *(item.pk for item in items if folded & {item.project.casefold(), item.domain.casefold()}),
    }
