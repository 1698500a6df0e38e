"""Finds the items that answer a question: four capped short lists, fused into one ranking."""

from memory.search.finding import MAX_QUERY, SHORT_LIST, Ranking, search
from memory.search.ranking import Relevance

__all__ = ["MAX_QUERY", "SHORT_LIST", "Ranking", "Relevance", "search"]
