"""Finds what a person asks in so many words to have remembered. No model gets a say in that."""

import re
from collections.abc import Iterator
from itertools import islice

from detector.extractors.local.words import split_sentences

MAX_NOTES = 20
MAX_NOTE_LENGTH = 1000

_ASKED = re.compile(
    r"""(?:^|(?<=[.!?;,]\s))[ \t>*-]{0,8}(?:(?:ok|okay|and|also|oh|so|btw|please|pls|just|always),?\ ){0,3}
    (?:
        (?:remember|memori[sz]e|note\ for\ (?:the\ future|next\ time)|for\ future\ reference
           |(?:add|save)\ (?:this\ )?to\ (?:your\ )?memory|merke?\ dir|retiens|recuerda|lembre-se|onthoud)
        (?:\ this|\ that)?(?:\ for\ (?:the\ future|next\ time|later))?\**\ ?(?P<colon>[:：]|\ [-–—]\ |—)\**
        |remember(?:\ that\b(?!\ (?:time|one)\b),?|,)
    )\s*""",
    re.I | re.X | re.M,
)
# A lone line after one "#". With more lines, or in Title Case, it is a Markdown heading.
_MEMORY_NOTE = re.compile(r"\s*#(?![#!\d]|include\b|define\b)[ \t]*(?P<note>(?:\S+[ \t]+){2}\S[^\n]*)")
_CODE_BLOCK = re.compile(r"^```.*?(?:```|\Z)", re.S | re.M)
_LIST_ENTRY = re.compile(r"[ \t]*(?:[-*•]|\d+[.)])[ \t]+(?P<note>[^\n]+)\n?")
_REQUEST = re.compile(
    r"(?:now|next|then|ok|okay|anyway|please|thanks|go|carry|continue|let['’]?s|(?:can|could|would) you|fix|add"
    r"|update|write|draft|show|make|redo|rerun|give|list|build|create|pull|send|check|summari[sz]e)\b|.*\?$",
    re.I,
)


def requested_notes(text: str) -> list[tuple[int, int]]:
    """The start and end in the text of each statement that follows "Remember:" or the like."""
    prose = _CODE_BLOCK.sub(lambda block: "\n" * len(block[0]), text).rstrip()
    requests = list(islice(_ASKED.finditer(prose), MAX_NOTES))
    if not requests and (memory := _MEMORY_NOTE.fullmatch(prose)) and not memory["note"].istitle():
        return list(_statement(prose, memory.start("note"), len(prose), may_ask=False))
    spans: list[tuple[int, int]] = []
    limits = [*(request.start() for request in requests[1:]), len(prose)]
    for request, limit in zip(requests, limits, strict=False):
        start = request.end()
        while entry := _LIST_ENTRY.match(prose, start, limit):
            spans += _statement(prose, *entry.span("note"), may_ask=True)
            start = entry.end()
        if start == request.end():
            spans += _statement(prose, start, limit, may_ask=bool(request["colon"]))
    return spans[:MAX_NOTES]


def _statement(text: str, start: int, limit: int, *, may_ask: bool) -> Iterator[tuple[int, int]]:
    """The first sentence, and the second unless it moves on to a task."""
    line = text[start : min(limit, start + MAX_NOTE_LENGTH)].partition("\n")[0]
    first, second, *_ = [*split_sentences(line), "", ""]
    if re.search(r"\w", first) and (may_ask or not first.endswith("?")):
        goes_on = second and not _REQUEST.match(second)
        yield start, start + (line.index(second, len(first)) + len(second) if goes_on else len(first))
