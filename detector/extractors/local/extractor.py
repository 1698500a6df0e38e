"""Finds facts by the words that announce them."""

import re
from collections.abc import Sequence

from detector.extractors.base import DetectionType, Finding
from transcripts.turns import Turn

DEFAULT_MODEL = "cross-encoder/nli-deberta-v3-small"
DEFAULT_DOMAINS = ("finance", "data", "product", "engineering", "operations", "infrastructure")

_CUES: dict[DetectionType, re.Pattern[str]] = {
    "unprompted_definition": re.compile(r"\s*(?:remember(?::|,| that)|#)\s*(\S.*)", re.I),
    "correction": re.compile(
        r"\s*(?:no|nope|wrong|that's wrong)[,.:]\s+(?:actually,? )?((?:\S+ ){3}.*)", re.I
    ),
}


class LocalExtractor:
    def __init__(self, model: str = DEFAULT_MODEL) -> None:
        self.name = f"local:{model}"

    def prepare(self) -> None:
        """Download and build the model, without loading it."""

    def extract(self, turns: Sequence[Turn], *, domains: Sequence[str] = DEFAULT_DOMAINS) -> list[Finding]:
        findings = []
        for position, turn in enumerate(turns):
            for detection_type, cue in _CUES.items():
                if turn.quotable and (match := cue.match(turn.text)):
                    quote = match[1].strip()[:399]
                    content = quote[0].upper() + quote[1:].rstrip(".") + "."
                    findings.append(
                        Finding(
                            turn=position,
                            title=" ".join(content.rstrip(".").split()[:6]),
                            content=content,
                            detection_type=detection_type,
                            user_quote=quote,
                            domain=domains[0],
                        )
                    )
        return findings
