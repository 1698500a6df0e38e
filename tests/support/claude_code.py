"""Small Claude Code transcripts."""

import json
import uuid
from datetime import UTC, datetime


def session(*texts, said_at=None, project="depot-tools", session_id=None):
    """Lines of a session in which the person speaks first, and the two take turns."""
    session_id, lines, parent = session_id or str(uuid.uuid4()), [], None
    for position, text in enumerate(texts):
        role = "assistant" if position % 2 else "user"
        record = {
            "type": role,
            "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{session_id} {position}")),
            "parentUuid": parent,
            "sessionId": session_id,
            "cwd": f"/home/someone/{project}",
            "timestamp": (said_at or datetime.now(UTC)).isoformat(),
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }
        parent = record["uuid"]
        lines.append(json.dumps(record) + "\n")
    return "".join(lines)


def write_session(path, *texts, **options):
    path.write_text(session(*texts, **options))
    return path


def correcting(correction, wrong="I took the default for that."):
    """The turns of a conversation whose last one is this correction."""
    return "Can you draft the weekly summary?", f"Here is a draft. {wrong}", correction
