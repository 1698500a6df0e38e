"""The rules for an item's words, wherever they come from."""

import hashlib
import unicodedata

from foundation.errors import InvalidInput
from transcripts import clean, redact

MAX_TITLE = 200
MAX_CONTENT = 4000
MAX_REASON = 1000


def digest(content: str) -> str:
    """Equal for the same content in another letter case or spacing."""
    folded = " ".join(unicodedata.normalize("NFC", content).casefold().split())
    return hashlib.sha256(folded.encode()).hexdigest()


def storable(text: str) -> str:
    return redact(clean(text)).strip()


def checked_title(title: str) -> str:
    return _checked("title", " ".join(storable(title).split()), MAX_TITLE)


def checked_content(content: str) -> str:
    return _checked("content", storable(content), MAX_CONTENT)


def checked_reason(reason: str) -> str:
    reason = storable(reason)
    return reason and _checked("reason", reason, MAX_REASON)


def _checked(field: str, text: str, limit: int) -> str:
    if not text:
        raise InvalidInput(field, f"The {field} is empty.")
    if len(text) > limit:
        raise InvalidInput(field, f"The {field} has {len(text):,} characters; {limit:,} is the most.")
    return text
