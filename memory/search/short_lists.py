"""The database's part of a search. Each list is capped, and `among` applies before the cap."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from django.contrib.postgres.search import SearchQuery, SearchRank, TrigramWordSimilarity
from django.db.models import F, Q, QuerySet

from foundation.errors import ProviderError
from memory import vectors
from memory.models import Item, VectorSpace

# Ranking every item that has one common word would cost more, the larger the memory grows.
MOST_RANKED = 1000
MOST_TYPOS = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Meaning:
    space: VectorSpace
    embedding: list[float]


def meaning_of(question: str) -> Meaning | None:
    """None if there is nothing to compare it with, or the embedder fails: search then goes by words."""
    space = _searchable_space()
    if space.dimensions is None:
        return None
    try:
        [embedding] = vectors.embedder_of(space).embed([question], kind="query")
    except ProviderError as error:
        log.warning("Searching by words alone. %s", error)
        return None
    if len(embedding) != space.dimensions:
        log.warning("Searching by words alone: the embedder %s has changed its vector size.", space)
        return None
    return Meaning(space, embedding)


def by_words(question: str, terms: Sequence[str], among: QuerySet[Item], depth: int) -> list[UUID]:
    """Items with all of the words, then with any of them. A word in the title counts for more."""
    found = _ranked(SearchQuery(question, config="english"), among, depth)
    if len(found) < depth and len(terms) > 1:
        found += _ranked(SearchQuery(" | ".join(terms), config="english", search_type="raw"), among, depth)
    return list(dict.fromkeys(found))[:depth]


def by_entities(entity_ids: Sequence[str], among: QuerySet[Item], depth: int) -> list[UUID]:
    """Items about the asked entities, under whichever alias."""
    if not entity_ids:
        return []
    links = Item.entities.through.objects.filter(entity__in=entity_ids).values("item")
    about = among.filter(pk__in=links).order_by("-confidence", "-confirmed_at", "pk")
    return list(about.values_list("pk", flat=True)[:depth])


def by_spelling(terms: Sequence[str], among: QuerySet[Item], depth: int) -> list[UUID]:
    """Items with a word that shares most of its trigrams with one of these."""
    suspects = sorted(terms, key=len, reverse=True)[:MOST_TYPOS]
    if not suspects:
        return []
    alike = (Q(content__trigram_word_similar=term) | Q(title__trigram_word_similar=term) for term in suspects)
    some = among.filter(reduce(or_, alike)).values("pk")[:MOST_RANKED]
    ranked = Item.objects.filter(pk__in=some).order_by(
        TrigramWordSimilarity(" ".join(suspects), "content").desc()
    )
    return list(ranked.values_list("pk", flat=True)[:depth])


def _ranked(query: SearchQuery, among: QuerySet[Item], depth: int) -> list[UUID]:
    some = among.filter(words=query).values("pk")[:MOST_RANKED]
    ranked = Item.objects.filter(pk__in=some).order_by(SearchRank(F("words"), query).desc(), "pk")
    return list(ranked.values_list("pk", flat=True)[:depth])


def _searchable_space() -> VectorSpace:
    """While a new embedder catches up, the earlier one serves, if it is local: a provider that is no longer
    chosen gets no queries."""
    space = vectors.current_space()
    if space.is_complete:
        return space
    return VectorSpace.objects.filter(provider="local", is_complete=True).last() or space
