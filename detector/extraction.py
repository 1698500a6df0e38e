"""From stored turns to items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from django.utils import timezone

import transcripts
from detector import choices, verification
from detector.extractors.base import Finding
from detector.models import Receipt, Turn
from foundation import config
from memory import changes, wording
from memory.actions import stating
from memory.models import Evidence, Offer, SourceType

# A format that does not show that a person typed the turn earns a lower confidence.
_SOURCE_TYPES = {"chat_jsonl": SourceType.SESSION_TRANSCRIPT, "claude_local_md": SourceType.CLAUDE_LOCAL_MD}
_CONTEXT_CHARACTERS = 1000


def extract(turn_ids: Sequence[int], next_turn_id: int | None = None) -> dict[str, int]:
    """`next_turn_id` is read only as context: in it, the person may take back what they had said."""
    waiting = Turn.objects.filter(pk__in=turn_ids, receipt__extracted_at=None)
    turns = list(waiting.select_related("receipt").order_by("pk"))
    if not turns:
        return {}
    read = [turn.as_read() for turn in turns]
    if next_turn_id is not None:
        read += [replace(turn.as_read(), quotable=False) for turn in Turn.objects.filter(pk=next_turn_id)]
    findings = choices.extractor().extract(read, domains=config.current().domains)
    return _store(turns, read, findings)


def _store(
    turns: Sequence[Turn], read: Sequence[transcripts.Turn], findings: Sequence[Finding]
) -> dict[str, int]:
    sound = verification.verified(findings, read, domains=config.current().domains)
    counts = Counter(dropped=len(findings) - len(sound))
    for position, turn in enumerate(turns):
        with changes.between_decisions():
            # The receipt is stamped with the turn's items, so of two workers only one stores them.
            if not Receipt.objects.filter(pk=turn.pk, extracted_at=None).update(extracted_at=timezone.now()):
                continue
            counts["turns"] += 1
            own = (finding for finding in sound if finding.turn == position)
            # Workers take the locks on wordings in one order, and so cannot deadlock.
            for finding in sorted(own, key=lambda finding: wording.digest(finding.content)):
                counts[_keep(finding, turn)] += 1
    return dict(counts)


def _keep(finding: Finding, turn: Turn) -> str:
    fields = {
        "user_id": turn.receipt.user_id,
        "user_quote": finding.user_quote,
        "title": finding.title,
        "content": finding.content,
        "domain": finding.domain,
        "project": turn.project,
        "said_at": turn.said_at,
        "source_type": _SOURCE_TYPES.get(turn.format, SourceType.USER_VERIFICATION),
        "detection_type": finding.detection_type,
        "source_ref": f"{turn.format}:{turn.receipt.conversation}",
        "turn_key": turn.receipt.key,
        "turn_text": _around(finding.user_quote, turn.text),
        "assistant_before": turn.assistant_before,
        "sureness": finding.sureness,
    }
    if not finding.sure:
        Offer.objects.create(**fields)
        return "offers"
    return "items" if stating.record(Evidence(**fields)).is_new else "restatements"


def _around(quote: str, text: str) -> str:
    """The exchange outlives the turn, so of a long paste it keeps only the part around the quote."""
    start = max(text.index(quote) - _CONTEXT_CHARACTERS, 0)
    end = text.index(quote) + len(quote) + _CONTEXT_CHARACTERS
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
