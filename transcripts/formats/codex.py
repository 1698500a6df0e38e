"""Codex CLI rollouts: flat, in envelopes, or paginated."""

import json
from datetime import datetime
from typing import NamedTuple

from transcripts.conversations import Conversation, TurnLog
from transcripts.fields import (
    Record,
    as_id,
    as_record,
    as_string,
    as_time,
    folder_name,
    repository_name,
    text_blocks,
)
from transcripts.formats.machine_text import typed_words

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_TEXT_KINDS = ("text", "input_text", "output_text")
_REQUEST_FOLLOWS = "## My request for Codex:"
_PREAMBLES = (
    "# Files mentioned by the user",
    "# Diff comments",
    "# Review findings",
    "# Context from my IDE",
)
_IMAGE_WRAPPERS = ("<image>", "<image ", "</image>")
_NOTE = "user_note:"


class _Held(NamedTuple):
    """A message from before the first user event. A prompt among them counts only if no such event comes."""

    role: str
    texts: list[str]
    said_at: datetime | None


class CodexReader:
    format = "codex"

    def __init__(self, log: TurnLog) -> None:
        self._log = log
        self._conversation = Conversation(log)
        self._has_header = False
        self._has_events = False
        self._is_subagent = False
        self._in_review = False
        self._held: list[_Held] = []
        self._question_calls: set[str] = set()
        self._last_event: tuple[str, str] | None = None

    @staticmethod
    def recognises(record: Record) -> bool:
        if record.get("type") in _ENVELOPES:
            return isinstance(record.get("payload"), dict)
        return _is_flat_header(record) or record.get("record_type") == "state"

    def feed(self, record: Record) -> None:
        kind, payload = record.get("type"), as_record(record.get("payload"))
        if kind == "session_meta":
            self._read_header(payload)
        elif _is_flat_header(record):
            self._read_header(record)
        elif self._is_subagent:
            return
        elif kind == "event_msg":
            self._read_event(payload, as_time(record.get("timestamp")))
        elif kind == "response_item":
            self._read_item(payload, as_time(record.get("timestamp")))
        elif kind == "message":
            self._read_flat_message(record)

    def flush(self) -> None:
        self._release_held(with_prompts=True)

    def _read_header(self, header: Record) -> None:
        # A fork replays its parent's header after its own.
        if self._has_header or self._conversation.opening:
            return
        self._has_header = True
        self._log.keep_header()
        project = repository_name(as_record(header.get("git")).get("repository_url"))
        self._conversation = Conversation(
            self._log, as_id(header.get("id")), project or folder_name(header.get("cwd"))
        )
        self._is_subagent = "subagent" in as_record(header.get("source"))
        self._log.has_machine_prompt |= self._is_subagent

    def _read_event(self, event: Record, time: datetime | None) -> None:
        if event.get("type") == "item_completed":
            event = as_record(event.get("item"))
        kind = as_string(event.get("type"))
        content = event.get("message", event.get("content"))
        if kind in ("user_message", "UserMessage"):
            self._release_held(with_prompts=False)
            self._has_events = True
            self._log.unreadable_messages += not isinstance(content, str | list)
            self._read_prompt(kind, text_blocks(content, _TEXT_KINDS), as_id(event.get("id")), time)
        elif kind in ("agent_message", "AgentMessage"):
            self._read_reply(text_blocks(content, _TEXT_KINDS))
        elif kind in ("entered_review_mode", "EnteredReviewMode"):
            self._in_review = self._log.has_machine_prompt = True
        elif kind in ("exited_review_mode", "ExitedReviewMode", "turn_aborted"):
            self._in_review = False

    def _read_prompt(self, kind: str, blocks: list[str], message_id: str, time: datetime | None) -> None:
        text = "" if self._in_review else _typed(blocks)
        self._log.has_machine_prompt |= not text and any(map(str.strip, blocks))
        last, self._last_event = self._last_event, (kind, text)
        if last and last[0] != kind and last[1] == text:
            self._last_event = None  # One prompt, logged as both kinds of event.
        elif self._conversation.user_said(text, message_id=message_id, said_at=time):
            self._question_calls.clear()
            self._log.allow_resume(self._conversation, self._log.place())

    def _read_reply(self, texts: list[str]) -> None:
        self._last_event = None
        if self._held:
            self._held.append(_Held("assistant", texts, None))
        else:
            self._conversation.assistant_said(texts)

    def _read_item(self, item: Record, time: datetime | None) -> None:
        kind, role = item.get("type"), item.get("role")
        if kind == "message" and role == "assistant":
            self._read_reply(text_blocks(item.get("content"), _TEXT_KINDS))
        elif kind == "message" and role == "user":
            if not self._has_events and not self._in_review and (text := _typed(_item_blocks(item))):
                self._held.append(_Held("user", [text], time))
        elif kind == "function_call" and item.get("name") == "request_user_input":
            self._question_calls.add(as_id(item.get("call_id")))
        elif kind == "function_call_output" and as_id(item.get("call_id")) in self._question_calls:
            self._question_calls.remove(as_id(item.get("call_id")))
            if self._held:
                self._held.append(_Held("user", [_notes_in(item.get("output"))], time))
            else:
                self._conversation.user_said(_notes_in(item.get("output")), said_at=time)

    def _read_flat_message(self, message: Record) -> None:
        if message.get("role") == "assistant":
            self._read_reply(text_blocks(message.get("content"), _TEXT_KINDS))
        elif message.get("role") == "user":
            added = self._conversation.user_said(_typed(_item_blocks(message)))
            if added and not (self._has_events or self._held or self._question_calls or self._in_review):
                self._log.allow_resume(self._conversation, self._log.place())

    def _release_held(self, *, with_prompts: bool) -> None:
        held, self._held = self._held, []
        for role, texts, time in held:
            if role == "assistant":
                self._conversation.assistant_said(texts)
            elif with_prompts:
                self._conversation.user_said(texts[0], said_at=time)


def _is_flat_header(record: Record) -> bool:
    return "instructions" in record and "id" in record and "timestamp" in record and "role" not in record


def _item_blocks(item: Record) -> list[str]:
    content = item.get("content")
    kinds = as_record(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    if isinstance(content, list) and isinstance(kinds, list) and len(kinds) == len(content):
        content = [block for block, kind in zip(content, kinds, strict=True) if kind == "user.text"]
    return text_blocks(content, _TEXT_KINDS)


def _typed(blocks: list[str]) -> str:
    kept = []
    for block in map(str.lstrip, blocks):
        if block.startswith(_PREAMBLES) or (block.startswith("#") and _REQUEST_FOLLOWS in block):
            kept.append(block.rpartition(_REQUEST_FOLLOWS)[2] if _REQUEST_FOLLOWS in block else "")
        elif not block.startswith(_IMAGE_WRAPPERS):
            kept.append(block)
    return typed_words(kept)


def _notes_in(output: object) -> str:
    """The remarks typed beside the options of a `request_user_input` call."""
    try:
        answers = as_record(as_record(json.loads(as_string(output))).get("answers"))
    except (ValueError, RecursionError):
        return ""
    replies = (
        reply for answer in answers.values() for reply in text_blocks(as_record(answer).get("answers"))
    )
    return "\n".join(reply.removeprefix(_NOTE).strip() for reply in replies if reply.startswith(_NOTE))
