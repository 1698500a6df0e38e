"""Finds the items that answer a question: by meaning and by words, fused into one ranking."""

import logging
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.contrib.postgres.search import SearchQuery, SearchRank
from django.db.models import F, QuerySet

from foundation import config
from foundation.errors import ProviderError
from memory import vectors, wording
from memory.entities import registry
from memory.models import Item, VectorSpace
from memory.vectors import Neighbour

MAX_QUERY = 1000
SHORT_LIST = 50
# Reciprocal rank fusion: the larger this is, the less the first places of one list stand out.
RANK_DAMPING = 20

Relevance = Literal["exact", "loose_match", "none"]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Ranking:
    item_ids: list[UUID]
    relevance: Relevance
    is_whole: bool
    """False when a short list was full, so that more items may match."""


def search(query: str, *, among: QuerySet[Item], depth: int = SHORT_LIST) -> Ranking:
    """`among` carries visibility and filters, and applies before anything is ranked or cut."""
    query, depth = wording.storable(query), max(depth, SHORT_LIST)
    by_meaning = _by_meaning(query, among, depth)
    by_words = _by_words(query, among, depth)

    scores: dict[UUID, float] = defaultdict(float)
    for ranked in ([neighbour.item_id for neighbour in by_meaning], by_words):
        for rank, item_id in enumerate(ranked):
            scores[item_id] += 1 / (RANK_DAMPING + rank)
    item_ids = sorted(scores, key=scores.__getitem__, reverse=True)

    relevance: Relevance = "none"
    if item_ids:
        close = {n.item_id for n in by_meaning if n.similarity >= config.current().search.exact}
        relevance = "exact" if item_ids[0] in close or item_ids[0] in by_words else "loose_match"
    return Ranking(item_ids, relevance, is_whole=max(len(by_meaning), len(by_words)) < depth)


def _by_meaning(query: str, among: QuerySet[Item], depth: int) -> list[Neighbour]:
    space = _searchable_space()
    if space.dimensions is None:
        return []
    try:
        [embedding] = vectors.embedder_of(space).embed([registry.matcher().canonicalise(query)], kind="query")
    except ProviderError as error:
        log.warning("Searching by words alone. %s", error)
        return []
    if len(embedding) != space.dimensions:
        log.warning("Searching by words alone: the embedder %s has changed its vector size.", space)
        return []
    return vectors.nearest(
        embedding, among=among, space=space, limit=depth, floor=config.current().search.floor
    )


def _searchable_space() -> VectorSpace:
    """While a new embedder catches up, the earlier one serves, if it is local: a provider that is no longer
    chosen gets no queries."""
    space = vectors.current_space()
    if space.is_complete:
        return space
    return VectorSpace.objects.filter(provider="local", is_complete=True).last() or space


def _by_words(query: str, among: QuerySet[Item], depth: int) -> list[UUID]:
    terms = SearchQuery(query, config="english")
    matching = among.filter(words=terms).order_by(SearchRank(F("words"), terms).desc(), "pk")
    return list(matching.values_list("pk", flat=True)[:depth])
