"""Cuts a text into pieces, some of them marked. Templates escape the pieces; no markup is built here."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

_WORD = re.compile(r"\w+(?:[.,:'’]\w+)*")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|s)$")
_MIN_MATCH = 3
_FILLER = re.compile(r"and|are|can|does|for|from|how|our|th(?:e|at|is)|was|wh(?:at|en|ere|ich|o|y)|with")


class Piece(NamedTuple):
    text: str
    is_marked: bool


def passage(text: str, quote: str) -> list[Piece]:
    start = text.find(quote)
    return _pieces(text, [(start, start + len(quote))] if start >= 0 else [])


def matches(text: str, query: str) -> list[Piece]:
    """The words that the query has too, give or take an ending."""
    asked = {word for word in _WORD.findall(query.casefold()) if len(word) >= _MIN_MATCH or word.isdigit()}
    stems = {_stem(word) for word in asked if not _FILLER.fullmatch(word)}
    return _pieces(text, [word.span() for word in _WORD.finditer(text) if _stem(word[0].casefold()) in stems])


def difference(text: str, other: str) -> list[Piece]:
    """The words of `text` that `other` does not have in that place."""
    words = list(_WORD.finditer(text))
    matcher = SequenceMatcher(
        None, [word[0].casefold() for word in words], _WORD.findall(other.casefold()), autojunk=False
    )
    changes = (opcode for opcode in matcher.get_opcodes() if opcode[0] in ("replace", "delete"))
    return _pieces(
        text, [(words[first].start(), words[after - 1].end()) for _, first, after, _, _ in changes]
    )


def _stem(word: str) -> str:
    return _ENDING.sub("", word).removesuffix("e")


def _pieces(text: str, spans: list[tuple[int, int]]) -> list[Piece]:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [Piece(text[position:start], False), Piece(text[start:end], True)]
        position = end
    return [piece for piece in [*pieces, Piece(text[position:], False)] if piece.text]
