"""Replaces secrets by a mask, in linear time."""

from collections.abc import Iterable

from transcripts.redaction.assignments import assigned_secrets
from transcripts.redaction.shapes import MASK, Span, shaped_secrets

# A mask can bring a secret's name and value within reach of each other, so changed text is searched again.
_PASSES = 4


def redact(text: str) -> str:
    """Replace keys, tokens and passwords by `[REDACTED]`, and leave everything else as it is."""
    for _ in range(_PASSES):
        spans = [*shaped_secrets(text), *assigned_secrets(text)]
        masked = _mask(text, spans) if spans else text
        if masked == text:
            break
        text = masked
    return text


def _mask(text: str, spans: Iterable[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += text[position:start], MASK
        position = max(position, end)
    return "".join(pieces) + text[position:]
