"""Holds every extractor to the same rule: a fact rests on words that the person really typed."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from detector.extractors.base import Finding
from memory import wording
from transcripts import Turn

# Models tidy these as they quote.
_LOOK_ALIKES = ("'‘’", '"“”', "-–—")


def verified(findings: Iterable[Finding], turns: Sequence[Turn], *, domains: Sequence[str]) -> list[Finding]:
    """The findings that hold, each with its quote exactly as it stands in the turn."""
    checked = (_verify(finding, turns, domains) for finding in findings)
    return [finding for finding in checked if finding]


def locate_quote(quote: str, text: str) -> str | None:
    """The passage of `text` that `quote` repeats, allowing for other spacing, case and quotation marks."""
    quote = wording.storable(quote)
    if not any(character.isalnum() or ord(character) > 0x2600 for character in quote):
        return None
    if quote in text:
        return quote
    pattern = r"\s+".join("".join(map(_either_form, word)) for word in quote.split())
    match = re.search(pattern, text, re.IGNORECASE)
    return match[0] if match else None


def _verify(finding: Finding, turns: Sequence[Turn], domains: Sequence[str]) -> Finding | None:
    if not 0 <= finding.turn < len(turns) or not turns[finding.turn].quotable:
        return None
    quote = locate_quote(finding.user_quote, turns[finding.turn].text)
    content = wording.storable(finding.content)
    if quote is None or not 0 < len(content) <= wording.MAX_CONTENT:
        return None
    title = " ".join((wording.storable(finding.title) or content).split())[: wording.MAX_TITLE]
    domain = finding.domain if finding.domain in domains else ""
    return replace(finding, user_quote=quote, title=title, content=content, domain=domain)


def _either_form(character: str) -> str:
    forms = next((forms for forms in _LOOK_ALIKES if character in forms), character)
    return f"[{re.escape(forms)}]"
