"""What a file offers, whatever its format."""

import textwrap
from dataclasses import dataclass, field
from datetime import datetime

from foundation.errors import CorpmemError
from memory import wording

_TITLE_WIDTH = 80


class UnreadableFile(CorpmemError):
    """Nothing can be taken from it."""


@dataclass(frozen=True, kw_only=True)
class Row:
    """One item to be. Its text is checked and redacted."""

    line: int
    title: str
    content: str
    passage: str = ""
    """The document's own words, where the content was put together from them."""
    id: str = ""
    domain: str = ""
    project: str = ""
    audience: tuple[str, ...] = ()
    is_restricted: bool = False
    valid_from: datetime | None = None
    valid_until: datetime | None = None


@dataclass(frozen=True, order=True)
class Problem:
    line: int
    error: str


@dataclass
class Contents:
    rows: list[Row] = field(default_factory=list)
    skipped: int = 0
    """Rows that were turned down, retired or personal where they came from."""
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def title_from(text: str) -> str:
    # Redacted first: half a secret is no longer recognised as one.
    safe = " ".join(wording.storable(text).split())
    return textwrap.shorten(safe, _TITLE_WIDTH, placeholder="…").lstrip("…") or safe[:_TITLE_WIDTH]
