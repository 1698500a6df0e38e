"""Which extracted items say which labelled facts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evaluation.sets.rows import Conversation, Fact

MAX_CONTENT = 400
ECHO_WORDS = 8


@dataclass(frozen=True, kw_only=True)
class Extracted:
    title: str
    content: str
    types: dict[int, str]
    """The detection type for each turn that it quotes: several, if the person said the same again."""


def objection(item: Extracted, fact: Fact, conversation: Conversation) -> str:
    """Why the item does not match the fact, or nothing if it does."""
    if fact.turn not in item.types:
        return "quotes another turn"
    if len(item.content) > MAX_CONTENT:
        return f"is longer than {MAX_CONTENT} characters"
    text = f"{item.title} {item.content}".casefold()
    for group in fact.must_contain:
        if not any(alternative.casefold() in text for alternative in group):
            return "lacks " + " or ".join(f'"{alternative}"' for alternative in group)
    if fact.type == "correction" and _echoes_the_assistant(item, fact, conversation):
        return "repeats the claim that was corrected"
    return ""


def match(items: Sequence[Extracted], conversation: Conversation) -> dict[int, int]:
    """From a fact's position to its item's: as many as can be paired one to one, whatever their order."""
    fitting = [
        [n for n, fact in enumerate(conversation.facts) if not objection(item, fact, conversation)]
        for item in items
    ]
    matches: dict[int, int] = {}

    def place(item: int, tried: set[int]) -> bool:
        for fact in sorted(fitting[item], key=lambda fact: fact in matches):
            if fact not in tried:
                tried.add(fact)
                if fact not in matches or place(matches[fact], tried):
                    matches[fact] = item
                    return True
        return False

    for item in range(len(items)):
        place(item, set())
    return matches


def _echoes_the_assistant(item: Extracted, fact: Fact, conversation: Conversation) -> bool:
    earlier = reversed(conversation.turns[: fact.turn])
    wrong_claim = next((turn.content for turn in earlier if turn.role == "assistant"), "")
    typed = _runs(*(turn.content for turn in conversation.turns if turn.role == "user"))
    return bool((_runs(item.title, item.content) & _runs(wrong_claim)) - typed)


def _runs(*texts: str) -> set[tuple[str, ...]]:
    worded = (re.findall(r"\w+", text.casefold()) for text in texts)
    return {tuple(words[n : n + ECHO_WORDS]) for words in worded for n in range(len(words) - ECHO_WORDS + 1)}
