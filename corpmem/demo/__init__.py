"""`up --demo`: a few written conversations, fed through the same pipeline as anyone's."""

import io
import json
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml
from django.utils import timezone

from corpmem.console import counted
from detector import intake
from foundation.accounts import people
from foundation.accounts.models import User
from foundation.errors import CorpmemError
from governance import queue
from memory.models import RelationKind

CONVERSATIONS = Path(__file__).with_name("conversations.yaml")


def feed() -> None:
    for number, conversation in enumerate(yaml.safe_load(CONVERSATIONS.read_bytes())):
        started = timezone.now() - timedelta(hours=conversation["hours_ago"])
        transcript = io.BytesIO(_as_claude_code(f"demo-{number + 1}", conversation, started).encode())
        speaker = people.add_user(email=conversation["speaker"])
        report = intake.take_upload(transcript, name="demo.jsonl", user=speaker, hurry=True)
        if report.error:
            raise CorpmemError(report.error)


def outcome(admin: User) -> str:
    everything = queue.Filters()
    waiting = counted(queue.pending(admin, everything).count(), "pending item")
    duplicates, contradictions = (
        counted(queue.open_pairs(admin, kind, everything).count(), kind.value) for kind in RelationKind
    )
    return f"The review queue holds {waiting}, {duplicates} and {contradictions}."


def _as_claude_code(session_id: str, conversation: dict[str, Any], started: datetime) -> str:
    records = []
    for position, turn in enumerate(conversation["turns"]):
        [(role, text)] = turn.items()
        records.append(
            {
                "type": role,
                "uuid": f"{session_id}-{position}",
                "parentUuid": f"{session_id}-{position - 1}" if position else None,
                "sessionId": session_id,
                "cwd": f"/projects/{conversation['project']}",
                "timestamp": (started + timedelta(minutes=position)).isoformat(),
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
        )
    return "".join(json.dumps(record) + "\n" for record in records)
