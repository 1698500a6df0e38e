"""What would be taken from a file, worked out without a database."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import transcripts
from detector import choices, verification
from detector.extractors.base import Finding
from foundation import config
from foundation.errors import ProviderError
from memory.entities.matching import EntityMatcher


def preview(path: Path) -> dict[str, Any]:
    name = transcripts.clean(str(path))
    try:
        transcript = transcripts.read_transcript(path)
    except transcripts.TranscriptError as error:
        return {"path": name, "error": str(error)}
    try:
        findings = _findings(transcript.turns)
    except ProviderError as error:
        return {"path": name, "error": str(error)}
    matcher = EntityMatcher(config.current().entity_seeds)
    return {
        "path": name,
        "format": transcript.format,
        "human_turns": [turn.text for turn in transcript.turns],
        "items": [_described(finding, matcher) for finding in findings if finding.sure],
        "unsure": [_described(finding, matcher) for finding in findings if not finding.sure],
        "warnings": transcript.warnings,
    }


def _findings(turns: list[transcripts.Turn]) -> list[Finding]:
    conversations = defaultdict(list)
    for turn in turns:
        conversations[turn.conversation].append(turn)
    domains = config.current().domains
    return [
        finding
        for conversation in conversations.values()
        for finding in verification.verified(
            choices.extractor().extract(conversation, domains=domains), conversation, domains=domains
        )
    ]


def _described(finding: Finding, matcher: EntityMatcher) -> dict[str, Any]:
    return {
        "title": finding.title,
        "content": finding.content,
        "detection_type": finding.detection_type,
        "user_quote": finding.user_quote,
        "domain": finding.domain,
        "entities": matcher.resolve(finding.title, finding.content),
    }
