"""Builds small transcripts of every format, and reads them as the product does."""

import io
import itertools
import json
import random
import string
import uuid
import zipfile

from transcripts import read_transcript

_numbers = itertools.count(1)


def new_id():
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(next(_numbers))))


def new_time():
    seconds = next(_numbers)
    return f"2025-05-06T07:{seconds // 60 % 60:02}:{seconds % 60:02}.{seconds // 3600 % 1000:03}Z"


def made_up(length, alphabet=string.ascii_letters + string.digits):
    """A random-looking string that is the same in every run, so that no token stands in the source."""
    return "".join(random.Random(length).choices(alphabet, k=length))


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def document(value, indent=None):
    return json.dumps(value, ensure_ascii=False, indent=indent).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read(content, **options):
    return read_transcript(io.BytesIO(content), **options)


def texts(content, **options):
    return [turn.text for turn in read(content, **options).turns]


def record(kind, **fields):
    """A Claude Code record."""
    common = {"uuid": new_id(), "parentUuid": None, "sessionId": "s-1", "cwd": "/home/ana/depots"}
    return {"type": kind, **common, "timestamp": new_time(), **fields}


def user(content, **fields):
    return record("user", message={"role": "user", "content": content}, **fields)


def assistant(*blocks, **fields):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return record("assistant", message={"role": "assistant", "content": content}, **fields)


def tool_result(content, *, is_error=False, call="call-1", **fields):
    return user(
        [{"type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error}], **fields
    )


def queue(operation, content=None):
    entry = {"type": "queue-operation", "operation": operation, "timestamp": new_time(), "sessionId": "s-1"}
    return entry if content is None else {**entry, "content": content}


def queued_attachment(prompt, mode="prompt"):
    return record("attachment", attachment={"type": "queued_command", "prompt": prompt, "commandMode": mode})


def envelope(kind, /, **payload):
    """A Codex record."""
    return {"timestamp": new_time(), "type": kind, "payload": payload}


def codex_header(**fields):
    return envelope("session_meta", **{"id": new_id(), "cwd": "/home/ana/depots", "source": "cli", **fields})


def codex_item(role, *blocks, **fields):
    kind = "output_text" if role == "assistant" else "input_text"
    content = [{"type": kind, "text": text} for text in blocks]
    return envelope("response_item", type="message", role=role, content=content, **fields)


def codex_event(kind, message=None):
    return envelope("event_msg", type=kind, message=message)


def gemini_header(**fields):
    return {"sessionId": new_id(), "projectHash": "ab" * 32, **fields}


def gemini_message(kind, content, **fields):
    return {"id": new_id(), "timestamp": new_time(), "type": kind, "content": content, **fields}


def chatgpt_message(role, *parts, kind="text", **fields):
    content = {"content_type": kind, "parts": list(parts)}
    return {
        "id": new_id(),
        "author": {"role": role},
        "create_time": 1_700_000_000.5,
        "content": content,
        **fields,
    }


def chatgpt_conversation(*messages):
    mapping, parent = {"root": {"parent": None, "message": None}}, "root"
    for message in messages:
        mapping[message["id"]] = {"parent": parent, "message": message}
        parent = message["id"]
    return {"id": new_id(), "create_time": 1_600_000_000, "mapping": mapping, "current_node": parent}


def claude_ai_message(sender, text, **fields):
    content = [{"type": "text", "text": text}]
    return {
        "uuid": new_id(),
        "sender": sender,
        "text": text,
        "content": content,
        "created_at": new_time(),
        **fields,
    }


def _claude_code(exchanges):
    return [item for said, reply in exchanges for item in (user(said), assistant(reply))]


def _codex(exchanges):
    records = [codex_header(), codex_item("user", "<environment_context>zsh</environment_context>")]
    for said, reply in exchanges:
        records += [codex_item("user", said), codex_event("user_message", said)]
        records += [codex_event("agent_message", reply), codex_item("assistant", reply)]
    return records


def _gemini_cli(exchanges):
    records = [gemini_header()]
    for said, reply in exchanges:
        records += [gemini_message("user", [{"text": said}]), gemini_message("gemini", reply)]
    return records


def _chat_jsonl(exchanges):
    return [{"role": role, "content": text} for role, text in _alternating(exchanges, "user")]


def _chatgpt(exchanges):
    return [chatgpt_conversation(*(chatgpt_message(*message) for message in _alternating(exchanges, "user")))]


def _claude_ai(exchanges):
    messages = [claude_ai_message(*message) for message in _alternating(exchanges, "human")]
    return [{"uuid": new_id(), "name": "Depots", "chat_messages": messages}]


def _alternating(exchanges, person):
    return [message for said, reply in exchanges for message in ((person, said), ("assistant", reply))]


LINE_FORMATS = {
    "claude_code": _claude_code,
    "codex": _codex,
    "gemini_cli": _gemini_cli,
    "chat_jsonl": _chat_jsonl,
}
ALL_FORMATS = {**LINE_FORMATS, "chatgpt": _chatgpt, "claude_ai": _claude_ai}

EXCHANGES = [
    ("How many depots are active?", "Twelve, counting the two that opened today."),
    (
        "No, a depot is active only after its first shipment. 倉庫 🚚",
        "Ten, then. Shall I update the café report?",
    ),
    ("yes", "Done. And the chart?"),
    ("yes", "Done."),
]
SAID = [said for said, _ in EXCHANGES]


def session(format, exchanges=EXCHANGES):
    """A whole file. Each call gives it fresh IDs and times."""
    records = ALL_FORMATS[format](exchanges)
    return lines(*records) if format in LINE_FORMATS else document(records, indent=1)
