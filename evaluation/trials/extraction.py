"""Conversations go in as uploaded transcripts, and what reaches the queue comes out."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.utils import timezone

from detector import choices, intake
from evaluation.scoring.extraction import Harvest
from evaluation.scoring.matching import Extracted
from evaluation.sets.rows import Conversation
from evaluation.trials import jobs
from foundation.accounts import people
from foundation.accounts.models import User
from foundation.errors import CorpmemError
from memory import wording
from memory.models import Evidence, Offer, Status
from memory.models.evidence import Statement

# A turn's time tells which turn a quote came from, even where a reader has redacted or skipped some.
TURN_SPACING = timedelta(seconds=1)


def run(rows: Sequence[Conversation], show: jobs.ShowProgress) -> list[Harvest]:
    choices.extractor().prepare()
    opening = timezone.now().replace(microsecond=0) - TURN_SPACING * max(len(row.turns) for row in rows)
    speakers = []
    for number, row in enumerate(rows):
        show(f"Reading conversations: {len(rows) - number:,} to go")
        # Each has its own speaker, since intake skips what the same person has sent before.
        speakers.append(people.add_user(email=f"speaker-{number}@example.com"))
        _upload(row, speakers[-1], opening)
    jobs.finish("Extracting", show, judging=False)
    queued = Evidence.objects.filter(item__status=Status.PENDING, item__personal_owner=None)
    return [
        Harvest(
            row,
            items=_extracted(queued.filter(user=speaker), opening),
            offers=_extracted(Offer.objects.filter(user=speaker), opening),
        )
        for row, speaker in zip(rows, speakers, strict=True)
    ]


def _upload(row: Conversation, speaker: User, opening: datetime) -> None:
    lines = (
        json.dumps(turn.model_dump() | {"timestamp": (opening + TURN_SPACING * position).isoformat()}) + "\n"
        for position, turn in enumerate(row.turns)
    )
    transcript = io.BytesIO("".join(lines).encode())
    report = intake.take_upload(transcript, name="conversation.jsonl", user=speaker, hurry=True)
    if report.error:
        raise CorpmemError(f"The turns of row {row.id!r} were refused as a transcript. {report.error}")


def _extracted(statements: Iterable[Statement], opening: datetime) -> list[Extracted]:
    """The same words from several turns are one item, as they are in the queue."""
    by_wording = defaultdict(list)
    for statement in sorted(statements, key=lambda statement: (statement.said_at, statement.content)):
        by_wording[wording.digest(statement.content)].append(statement)
    return [
        Extracted(
            title=same[0].title,
            content=same[0].content,
            types={(said.said_at - opening) // TURN_SPACING: said.detection_type for said in same},
        )
        for same in by_wording.values()
    ]
